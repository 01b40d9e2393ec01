/* What every vector header shares. simd.pxd describes the operations. */
#ifndef PYRESIZE_SIMD_COMMON_H
#define PYRESIZE_SIMD_COMMON_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Kernels are specialised by inlining them with constant arguments. */
#undef CYTHON_INLINE
#if defined(_MSC_VER) && !defined(__clang__)
#define CYTHON_INLINE __forceinline
#define UNALIGNED
#define v_prefetch(p) ((void)(p))
#else
#define CYTHON_INLINE inline __attribute__((always_inline))
#define UNALIGNED __attribute__((aligned(1), may_alias))
#define v_prefetch(p) __builtin_prefetch((const void *)(p), 0, 3)
#endif
#define OP static CYTHON_INLINE

/* NumPy arrays need not be aligned. */
typedef uint8_t UNALIGNED any_u8;
typedef int8_t UNALIGNED any_i8;
typedef uint16_t UNALIGNED any_u16;
typedef int16_t UNALIGNED any_i16;
typedef uint32_t UNALIGNED any_u32;
typedef int32_t UNALIGNED any_i32;
typedef uint64_t UNALIGNED any_u64;
typedef float UNALIGNED any_f32;
typedef double UNALIGNED any_f64;

#define GATHERS_IN_TURN \
    OP void v_gather64_twice(vec *r, const char *p, const char *q, const int32_t *at) { r[0] = v_gather64(p, at); r[1] = v_gather64(q, at); }
#define PARTS_THROUGH_MEMORY \
    OP vec v_load_part(const char *p, ptrdiff_t n) { vec v = v_set32(0); memcpy(&v, p, (size_t)n); return v; } \
    OP void v_store_part(char *p, vec v, ptrdiff_t n) { memcpy(p, &v, (size_t)n); }
#endif
