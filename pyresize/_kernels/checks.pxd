# Checks that only the sanitizer's build makes.
cdef extern from * nogil:
    """
    #ifdef __SANITIZE_ADDRESS__
    #include <sanitizer/asan_interface.h>
    #define IS_SANITIZED 1
    #define ensure(holds) ((holds) ? (void)0 : Py_FatalError("pyresize: " #holds))
    #else
    #define IS_SANITIZED 0
    #define ensure(holds) ((void)0)
    #define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
    #define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
    #endif
    """
    const bint IS_SANITIZED
    void ensure(bint holds)
    void forbid "ASAN_POISON_MEMORY_REGION"(const void* start, size_t size)
    void permit "ASAN_UNPOISON_MEMORY_REGION"(const void* start, size_t size)
