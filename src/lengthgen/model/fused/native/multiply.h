// The two matrix products that serve every layer and the optimizer, in tiles of registers.
#pragma once

#include "matrix.h"

// A left operand. It is read one number at a time, so it may be transposed or have any shape.
struct Strided {
    const float* data;
    Index row_step, column_step;

    Strided from(Index row, Index column) const {
        return {data + row * row_step + column * column_step, row_step, column_step};
    }
};

inline Strided as_is(Matrix matrix) {
    return {matrix.data, matrix.stride, 1};
}

inline Strided transposed(Matrix matrix) {
    return {matrix.data, 1, matrix.stride};
}

enum class Write { kReplace, kAdd };

#if LANES == 16 || defined(__aarch64__)
constexpr int kTileVectors = 4;  // for 32 registers
#else
constexpr int kTileVectors = 3;  // for 16
#endif

// So much of the right operand stays in the first-level cache while every row passes over it.
constexpr Index kPanelDepth = 128;

template <int Rows, int Vectors>
inline void multiply_tile(Strided a, Matrix b, Matrix c, Write write, const float* bias) {
    Vector sums[Rows][Vectors];
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
        const Vector start = bias ? splat(bias[i]) : Vector{};
#pragma GCC unroll 4
        for (int j = 0; j < Vectors; ++j) sums[i][j] = start;
    }
    for (Index k = 0; k < b.rows; ++k) {
        Vector right[Vectors];
#pragma GCC unroll 4
        for (int j = 0; j < Vectors; ++j) right[j] = load(b[k] + j * kLanes);
#pragma GCC unroll 8
        for (int i = 0; i < Rows; ++i) {
            const float left = a.data[i * a.row_step + k * a.column_step];
#pragma GCC unroll 4
            for (int j = 0; j < Vectors; ++j) sums[i][j] += left * right[j];
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 4
        for (int j = 0; j < Vectors; ++j) {
            float* to = c[i] + j * kLanes;
            store(to, write == Write::kAdd ? load(to) + sums[i][j] : sums[i][j]);
        }
    }
}

// All the rows of a panel that is Vectors wide.
template <int Vectors, int Rows = Vectors == 1 ? 8 : 4>
inline void multiply_panel(Strided a, Matrix b, Matrix c, Write write, const float* bias) {
    for (; c.rows >= Rows; c.rows -= Rows) {
        multiply_tile<Rows, Vectors>(a, b, c, write, bias);
        a = a.from(Rows, 0);
        c.data = c[Rows];
        if (bias) bias += Rows;
    }
    if constexpr (Rows > 1) multiply_panel<Vectors, Rows == 8 ? 4 : 1>(a, b, c, write, bias);
}

// c = a b, or c += a b, plus a bias for each row. The last vector of each row is written whole.
__attribute__((noinline)) inline void multiply(Strided a, Matrix b, Matrix c, Write write,
                                               const float* bias = nullptr) {
    for (Index column = 0; column < c.columns;) {
        const Index left = round_up(c.columns - column, kLanes) / kLanes;
        // A panel of a single vector is the slowest, so the last two share evenly.
        const Index vectors =
            left == kTileVectors + 1 ? left / 2 : std::min<Index>(left, kTileVectors);
        const Matrix panel = c.part(0, c.rows, column, vectors * kLanes);
        for (Index k = 0; k < b.rows; k += kPanelDepth) {
            const Matrix right =
                b.part(k, std::min(kPanelDepth, b.rows - k), column, panel.columns);
            const Write how = k ? Write::kAdd : write;
            const float* start = k ? nullptr : bias;
            if (vectors == 1) {
                multiply_panel<1>(a.from(0, k), right, panel, how, start);
            } else if (vectors == 2) {
                multiply_panel<2>(a.from(0, k), right, panel, how, start);
            } else if (vectors == 3) {
                multiply_panel<3>(a.from(0, k), right, panel, how, start);
            } else {
                multiply_panel<kTileVectors>(a.from(0, k), right, panel, how, start);
            }
        }
        column += panel.columns;
    }
}

template <int Rows, int Columns>
inline void add_dot_tile(Matrix a, Matrix b, Matrix c) {
    Vector sums[Rows][4] = {};
    for (Index k = 0; k < a.columns; k += kLanes) {
        Vector left[Rows];
#pragma GCC unroll 4
        for (int i = 0; i < Rows; ++i) left[i] = load(a[i] + k);
#pragma GCC unroll 4
        for (int j = 0; j < Columns; ++j) {
            const Vector right = load(b[j] + k);
#pragma GCC unroll 4
            for (int i = 0; i < Rows; ++i) sums[i][j] += left[i] * right;
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
        const Quad totals = sums_of_lanes(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
        if constexpr (Columns == 4) {
            Quad sum;
            std::memcpy(&sum, c[i], sizeof sum);
            sum += totals;
            std::memcpy(c[i], &sum, sizeof sum);
        } else {
            *c[i] += totals[0];
        }
    }
}

template <int Rows>
inline void add_dot_rows(Matrix a, Matrix b, Matrix c) {
    for (; c.rows >= Rows; c.rows -= Rows, a.data = a[Rows], c.data = c[Rows]) {
        Index j = 0;
        for (; j + 4 <= b.rows; j += 4) {
            add_dot_tile<Rows, 4>(a, b.part(j, 4, 0, b.columns), c.part(0, Rows, j, 4));
        }
        for (; j < b.rows; ++j) {
            add_dot_tile<Rows, 1>(a, b.part(j, 1, 0, b.columns), c.part(0, Rows, j, 1));
        }
    }
    if constexpr (Rows > 1) add_dot_rows<Rows / 2 + (Rows == 3)>(a, b, c);
}

// c += a b^T: each row of a with each row of b, through their last vectors. c needs no padding.
__attribute__((noinline)) inline void add_dot_products(Matrix a, Matrix b, Matrix c) {
    constexpr Index kCachedRows = 8, kCachedColumns = 576;
    for (Index k = 0; k < a.columns; k += kCachedColumns) {
        const Index depth = std::min(kCachedColumns, a.columns - k);
        for (Index j = 0; j < b.rows; j += kCachedRows) {
            const Index count = std::min(kCachedRows, b.rows - j);
            add_dot_rows<kTileVectors>(a.part(0, a.rows, k, depth), b.part(j, count, k, depth),
                                       c.part(0, c.rows, j, count));
        }
    }
}
