// Matrices, and the workspace from which they are cut.
//
// Activations are stored (features, tokens), so a vector holds one feature of several tokens. Any
// width then fills the lanes, norms and softmax need no sums across lanes, and weights are read
// where torch keeps them. The lanes past the last token hold finite activations and zero gradients.
#pragma once

#include <algorithm>

#include "vector.h"

#ifdef POISON_WORKSPACE
#include <sanitizer/asan_interface.h>
#endif

struct Matrix {
    float* data;
    Index rows, columns, stride;

    float* operator[](Index row) const { return data + row * stride; }
    Index padded_columns() const { return round_up(columns, kLanes); }

    Matrix part(Index row, Index row_count, Index column, Index column_count) const {
        return {data + row * stride + column, row_count, column_count, stride};
    }

    void scale(float factor) const {
        if (factor == 1) return;
        for (Index row = 0; row < rows; ++row) {
            for (Index at = 0; at < columns; at += kLanes)
                store((*this)[row] + at, load((*this)[row] + at) * factor);
        }
    }

    // From this column to the end of the last vector.
    void clear_from(Index column) const {
        for (Index row = 0; row < rows; ++row) {
            for (Index at = column; at < padded_columns(); at += kLanes)
                store((*this)[row] + at, Vector{});
        }
    }
};

// Hands out consecutive pieces of memory that Python owns. Started at 0, it only measures them.
class Arena {
  public:
    static constexpr Index kLine = 64;

    explicit Arena(const void* start) : next_(reinterpret_cast<std::uintptr_t>(start)) {}

    template <class Item>
    Item* take(Index count) {
        const std::uintptr_t start = (next_ + kGap + kLine - 1) / kLine * kLine;
        next_ = start + count * sizeof(Item);
#ifdef POISON_WORKSPACE
        if (!measuring_) {
            ASAN_POISON_MEMORY_REGION(reinterpret_cast<void*>(start - kGap), kGap);
            ASAN_UNPOISON_MEMORY_REGION(reinterpret_cast<void*>(start), next_ - start);
        }
#endif
        return reinterpret_cast<Item*>(start);
    }

    // Each row has a spare cache line, so a vector may start at any column. An odd number of lines
    // spreads a column over all the sets of the cache.
    Matrix matrix(Index rows, Index columns) {
        constexpr Index line = kLine / sizeof(float);
        const Index stride = ((round_up(columns, line) / line + 1) | 1) * line;
        return {take<float>(rows * stride), rows, columns, stride};
    }

    // With spare rows too, since `transpose` moves whole squares of lanes.
    Matrix transposable(Index rows, Index columns) {
        return matrix(round_up(rows, kLanes), columns).part(0, rows, 0, columns);
    }

    void skip(Index bytes) { next_ += bytes; }
    Index used() const { return round_up(next_ - start_, kLine); }

  private:
    static constexpr Index kGap = 64;  // in which AddressSanitizer sees a piece being overrun

    std::uintptr_t next_;
    std::uintptr_t start_ = next_;
    [[maybe_unused]] bool measuring_ = next_ == 0;
};

// Both must have spare rows up to a multiple of the lanes.
inline void transpose(Matrix from, Matrix to) {
    for (Index row = 0; row < from.rows; row += kLanes) {
        for (Index column = 0; column < from.columns; column += kLanes) {
            Vector square[kLanes];
#pragma GCC unroll 16
            for (int i = 0; i < kLanes; ++i) square[i] = load(from[row + i] + column);
            transpose(square);
#pragma GCC unroll 16
            for (int i = 0; i < kLanes; ++i) store(to[column + i] + row, square[i]);
        }
    }
}

inline float sum_of_squares(const float* values, Index count) {
    Vector sums[4] = {};
    Index i = 0;
    for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
        for (int part = 0; part < 4; ++part) {
            const Vector value = load(values + i + part * kLanes);
            sums[part] += value * value;
        }
    }
    float sum = sum_of_lanes(sums[0] + sums[1] + sums[2] + sums[3]);
    for (; i < count; ++i) sum += values[i] * values[i];
    return sum;
}
