// Tiny attention weights and second moments underflow, and many CPUs then run far slower.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// While this lives, its thread takes denormal numbers for zero.
class FlushDenormals {
  public:
    FlushDenormals() { write(before_ | kFlush); }
    ~FlushDenormals() { write(before_); }

  private:
#if defined(__x86_64__)
    static constexpr std::uint64_t kFlush = 0x8040;  // MXCSR: flush to zero, denormals are zero
    static std::uint64_t read() { return _mm_getcsr(); }
    static void write(std::uint64_t control) { _mm_setcsr(control); }
#elif defined(__aarch64__)
    static constexpr std::uint64_t kFlush = 1 << 24;  // FPCR: flush to zero
    static std::uint64_t read() {
        std::uint64_t control;
        asm volatile("mrs %0, fpcr" : "=r"(control));
        return control;
    }
    static void write(std::uint64_t control) {
        asm volatile("msr fpcr, %0" : : "r"(control) : "memory");
    }
#else
    static constexpr std::uint64_t kFlush = 0;
    static std::uint64_t read() { return 0; }
    static void write(std::uint64_t) {}
#endif

    std::uint64_t before_ = read();
};
