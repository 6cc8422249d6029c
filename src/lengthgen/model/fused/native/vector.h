// A register of floats, in the vector extensions of GCC and Clang.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "interface.h"

// The build sets the instruction set and LANES together.
constexpr int kLanes = LANES;

using Vector = float __attribute__((vector_size(4 * kLanes)));
using IntVector = std::int32_t __attribute__((vector_size(4 * kLanes)));
using BitVector = std::uint32_t __attribute__((vector_size(4 * kLanes)));
using Quad = float __attribute__((vector_size(16)));

constexpr float kInfinity = __builtin_inff();

constexpr Index round_up(Index number, Index multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

inline Vector splat(float value) {
    return value - Vector{};
}

inline IntVector lane_numbers() {
    IntVector numbers{};
    for (int i = 0; i < kLanes; ++i) numbers[i] = i;
    return numbers;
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

// A running sum of like terms drifts in proportion to their number, which a model that counts
// over a long input would feel. So sums over keys are taken in blocks of this many terms.
constexpr Index kSumBlock = 128;

// The sum of term(0), term(Step), ... below `end`.
template <Index Step, class Term>
inline Vector sum_in_blocks(Index end, Term term) {
    Vector total{};
    for (Index at = 0; at < end;) {
        Vector block{};
        for (const Index stop = std::min(end, at + kSumBlock * Step); at < stop; at += Step)
            block += term(at);
        total += block;
    }
    return total;
}

// Lane i of the result is lane Pattern::source(i) of a and b, end to end.
template <class Pattern, int... Lane>
inline Vector shuffle(Vector a, Vector b, std::integer_sequence<int, Lane...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Pattern::source(Lane)...);
#else
    return __builtin_shuffle(a, b, IntVector{Pattern::source(Lane)...});
#endif
}

template <class Pattern>
inline Vector shuffle(Vector a, Vector b) {
    return shuffle<Pattern>(a, b, std::make_integer_sequence<int, kLanes>{});
}

// Within each four lanes, the even (Odd = 0) or odd ones of a, and then those of b.
template <int Odd>
struct EveryOther {
    static constexpr int source(int i) {
        return i / 4 * 4 + (i & 2 ? kLanes : 0) + i % 2 * 2 + Odd;
    }
};

// Of runs of Run lanes, the even (Odd = 0) or odd ones of a and b in turns.
template <int Run, int Odd>
struct Interleaved {
    static constexpr int source(int i) { return i + (i & Run ? kLanes - Run : 0) + Odd * Run; }
};

inline Vector add_neighbours(Vector a, Vector b) {
    return shuffle<EveryOther<0>>(a, b) + shuffle<EveryOther<1>>(a, b);
}

// The sum of the lanes of each.
inline Quad sums_of_lanes(Vector a, Vector b, Vector c, Vector d) {
    const Vector all = add_neighbours(add_neighbours(a, b), add_neighbours(c, d));
    Quad sums = {all[0], all[1], all[2], all[3]};
    for (int i = 4; i < kLanes; i += 4) sums += Quad{all[i], all[i + 1], all[i + 2], all[i + 3]};
    return sums;
}

inline float sum_of_lanes(Vector a) {
    return sums_of_lanes(a, a, a, a)[0];
}

// Swaps ever larger squares across the diagonal.
template <int Run = 1>
__attribute__((always_inline)) inline void transpose(Vector (&square)[kLanes]) {
    if constexpr (Run < kLanes) {
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) {
            if (i & Run) continue;
            const Vector a = square[i], b = square[i + Run];
            square[i] = shuffle<Interleaved<Run, 0>>(a, b);
            square[i + Run] = shuffle<Interleaved<Run, 1>>(a, b);
        }
        transpose<2 * Run>(square);
    }
}
