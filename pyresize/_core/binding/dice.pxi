# Random numbers that depend on a seed, an epoch and an index alone.


@cython.final
cdef class Dice:
    """SplitMix64, by Steele, Lea and Flood. Seeding one of NumPy's takes longer than resizing a small image."""

    cdef public uint64_t state

    def __cinit__(self, uint64_t seed, uint64_t epoch=0, uint64_t index=0):
        self.state = seed
        self.state = self.bits() ^ epoch
        self.state = self.bits() ^ index
        self.state = self.bits()

    cpdef uint64_t bits(self) noexcept:
        """64 of them."""
        self.state += 0x9E3779B97F4A7C15ULL
        cdef uint64_t value = (self.state ^ self.state >> 30) * 0xBF58476D1CE4E5B9ULL
        value = (value ^ value >> 27) * 0x94D049BB133111EBULL
        return value ^ value >> 31

    def uniform(self, double low=0, double high=1) -> float:
        return low + (high - low) * ((self.bits() >> 11) * 2.0**-53)

    def below(self, stop) -> int:
        return <object>self.bits() * stop >> 64
