// A register of floats, in the vector extensions of GCC and Clang.
#pragma once

#include <cstring>
#include <utility>

#include "interface.h"

// The build sets the instruction set and LANES together.
constexpr int kLanes = LANES;

using Vector = float __attribute__((vector_size(4 * kLanes)));
using IntVector = std::int32_t __attribute__((vector_size(4 * kLanes)));
using BitVector = std::uint32_t __attribute__((vector_size(4 * kLanes)));

constexpr float kInfinity = __builtin_inff();

constexpr Index round_up(Index number, Index multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

inline Vector splat(float value) {
    return value - Vector{};
}

inline Vector load(const float* from) {
    Vector loaded;
    std::memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

inline void store(float* to, Vector value) {
    std::memcpy(to, &value, sizeof value);
}

// Where either is NaN, this is the second.
inline Vector maximum(Vector a, Vector b) {
    return a > b ? a : b;
}

// e^x for x <= 0, within 2e-7. It is exactly 0 below -88, so a masked key has no weight at all.
inline Vector exponential(Vector x) {
    constexpr float kRounder = 12582912.0f + 127;  // 1.5 * 2^23, and the bias of an exponent
    const Vector power = maximum(splat(-127), x * 1.44269504f);
    const Vector rounded = power + kRounder;
    const Vector f = power - (rounded - kRounder);
    const Vector high = (0.00132647271f * f + 0.00967151265f) * f + 0.0555073374f;
    const Vector two_to_the_f = ((high * f + 0.240222421f) * f + 0.693146978f) * f + 1.0f;
    return two_to_the_f * Vector(BitVector(rounded) << 23);
}

// Cuts a and b into runs of Run lanes, and interleaves their even (Odd = 0) or odd runs.
template <int Run, int Odd, int... Lane>
inline Vector interleave(Vector a, Vector b, std::integer_sequence<int, Lane...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, ((Lane & Run ? kLanes - Run : 0) + Lane + Odd * Run)...);
#else
    return __builtin_shuffle(a, b,
                             IntVector{((Lane & Run ? kLanes - Run : 0) + Lane + Odd * Run)...});
#endif
}

template <int Run, int Odd>
inline Vector interleave(Vector a, Vector b) {
    return interleave<Run, Odd>(a, b, std::make_integer_sequence<int, kLanes>{});
}

template <int Run = 1>
inline void transpose(Vector (&square)[kLanes]) {
    if constexpr (Run < kLanes) {
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) {
            if (i & Run) continue;
            const Vector a = square[i], b = square[i + Run];
            square[i] = interleave<Run, 0>(a, b);
            square[i + Run] = interleave<Run, 1>(a, b);
        }
        transpose<2 * Run>(square);
    }
}

// Adds neighbouring runs: those of a go to the even runs of the result, and those of b to the odd.
template <int Run>
inline Vector fold(Vector a, Vector b) {
    return interleave<Run, 0>(a, b) + interleave<Run, 1>(a, b);
}

// The first Run lanes of the result each add up every Run-th lane.
template <int Run>
inline Vector fold_from(Vector a) {
    if constexpr (Run < kLanes) {
        return fold_from<2 * Run>(fold<Run>(a, a));
    } else {
        return a;
    }
}

inline float sum_of_lanes(Vector a) {
    return fold_from<1>(a)[0];
}

// Four such sums for little more than the price of one, in the first four lanes.
inline Vector sums_of_lanes(Vector a, Vector b, Vector c, Vector d) {
    return fold_from<4>(fold<2>(fold<1>(a, b), fold<1>(c, d)));
}
