// Linear layers, layer norm, GELU and cross-entropy, forward and backward. `dx` is the gradient of
// the loss with respect to `x`. Gradients of parameters are added to what is there.
#pragma once

#include <cmath>

#include "multiply.h"

inline void linear(const Affine& layer, Matrix x, Matrix y, Write write = Write::kReplace) {
    multiply({layer.weight.values, x.rows, 1}, x, y, write, layer.bias.values);
}

inline float sum_of_row(Matrix matrix, Index row) {
    Vector sum{};
    for (Index at = 0; at < matrix.columns; at += kLanes) sum += load(matrix[row] + at);
    return sum_of_lanes(sum);
}

inline void linear_transposed(const Affine& layer, Matrix y, Matrix x,
                              Write write = Write::kReplace) {
    multiply({layer.weight.values, 1, x.rows}, y, x, write);
}

inline void add_weight_gradients(const Affine& layer, Matrix x, Matrix dy) {
    add_dot_products(dy, x, {layer.weight.gradient, dy.rows, x.rows, x.rows});
    if (!layer.bias.gradient) return;
    for (Index row = 0; row < dy.rows; ++row) layer.bias.gradient[row] += sum_of_row(dy, row);
}

inline void linear_backward(const Affine& layer, Matrix x, Matrix dy, Matrix dx,
                            Write write = Write::kReplace) {
    linear_transposed(layer, dy, dx, write);
    add_weight_gradients(layer, x, dy);
}

struct Normed {
    Matrix standardized, output;
    float* inverse_deviations;

    Normed(Arena& arena, Index width, Index tokens)
        : standardized(arena.matrix(width, tokens)),
          output(arena.matrix(width, tokens)),
          inverse_deviations(arena.matrix(1, tokens).data) {}
};

inline void layer_norm(const Affine& layer, Matrix x, Normed y) {
    constexpr float kEpsilon = 1e-5f;  // torch's
    const float share = 1.0f / x.rows;
    const float *gains = layer.weight.values, *biases = layer.bias.values;
    for (Index at = 0; at < x.columns; at += kLanes) {
        Vector mean{}, variance{}, inverse;
        for (Index row = 0; row < x.rows; ++row) mean += load(x[row] + at);
        mean *= share;
        for (Index row = 0; row < x.rows; ++row) {
            const Vector centred = load(x[row] + at) - mean;
            variance += centred * centred;
        }
        for (int i = 0; i < kLanes; ++i) inverse[i] = 1 / std::sqrt(variance[i] * share + kEpsilon);
        store(y.inverse_deviations + at, inverse);
        for (Index row = 0; row < x.rows; ++row) {
            const Vector standardized = (load(x[row] + at) - mean) * inverse;
            store(y.standardized[row] + at, standardized);
            store(y.output[row] + at, standardized * gains[row] + biases[row]);
        }
    }
}

// Adds to dx, which holds the gradient that came around the layer on the residual stream.
inline void layer_norm_backward(const Affine& layer, Normed y, Matrix dy, Matrix dx) {
    const float share = 1.0f / dy.rows;
    const float* gains = layer.weight.values;
    for (Index row = 0; row < dy.rows; ++row) {
        Vector gain{}, bias{};
        for (Index at = 0; at < dy.columns; at += kLanes) {
            gain += load(dy[row] + at) * load(y.standardized[row] + at);
            bias += load(dy[row] + at);
        }
        const Quad sums = sums_of_lanes(gain, bias, gain, bias);
        layer.weight.gradient[row] += sums[0];
        layer.bias.gradient[row] += sums[1];
    }
    for (Index at = 0; at < dy.columns; at += kLanes) {
        Vector mean{}, projection{};
        for (Index row = 0; row < dy.rows; ++row) {
            const Vector scaled = load(dy[row] + at) * gains[row];
            mean += scaled;
            projection += scaled * load(y.standardized[row] + at);
        }
        mean *= share;
        projection *= share;
        const Vector inverse = load(y.inverse_deviations + at);
        for (Index row = 0; row < dy.rows; ++row) {
            const Vector rest = load(dy[row] + at) * gains[row] - mean -
                                projection * load(y.standardized[row] + at);
            store(dx[row] + at, load(dx[row] + at) + rest * inverse);
        }
    }
}

// In place. The normal distribution is Abramowitz and Stegun's 26.2.17, within 1e-7, whose
// exponential serves the derivative too.
template <bool KeepSlopes>
inline void gelu(Matrix hidden, Matrix slopes) {
    for (Index row = 0; row < hidden.rows; ++row) {
        for (Index at = 0; at < hidden.columns; at += kLanes) {
            const Vector x = load(hidden[row] + at);
            store(slopes[KeepSlopes ? row : 0] + at, 0.398942280f * exponential(-0.5f * x * x));
        }
        for (Index at = 0; at < hidden.columns; at += kLanes) {
            const Vector x = load(hidden[row] + at),
                         density = load(slopes[KeepSlopes ? row : 0] + at);
            const Vector t = 1.0f / (1.0f + 0.2316419f * maximum(-x, x));
            const Vector high = (1.330274429f * t - 1.821255978f) * t + 1.781477937f;
            const Vector tail = ((high * t - 0.356563782f) * t + 0.319381530f) * t * density;
            const Vector below = x < 0 ? tail : 1.0f - tail;
            store(hidden[row] + at, x * below);
            if constexpr (KeepSlopes) store(slopes[row] + at, below + x * density);
        }
    }
}

inline void gelu_backward(Matrix slopes, Matrix dhidden) {
    for (Index row = 0; row < slopes.rows; ++row) {
        for (Index at = 0; at < slopes.columns; at += kLanes) {
            store(dhidden[row] + at, load(dhidden[row] + at) * load(slopes[row] + at));
        }
    }
}

// The tokens' losses, each times `weight`, added up. Their gradient replaces the logits.
inline double cross_entropy(Matrix logits, const int* targets, float weight) {
    double loss = 0;
    for (Index at = 0; at < logits.columns; at += kLanes) {
        const Index count = std::min<Index>(kLanes, logits.columns - at);
        Vector highest = splat(-kInfinity), total{};
        for (Index row = 0; row < logits.rows; ++row)
            highest = maximum(highest, load(logits[row] + at));
        for (Index i = 0; i < count; ++i) loss += highest[i] - logits[targets[at + i]][at + i];
        for (Index row = 0; row < logits.rows; ++row) {
            const Vector odds = exponential(load(logits[row] + at) - highest);
            store(logits[row] + at, odds);
            total += odds;
        }
        const Vector scale = weight / total;
        for (Index row = 0; row < logits.rows; ++row)
            store(logits[row] + at, load(logits[row] + at) * scale);
        for (Index i = 0; i < count; ++i) {
            loss += std::log(total[i]);
            logits[targets[at + i]][at + i] -= weight;
        }
    }
    logits.clear_from(logits.columns);
    return loss * weight;
}
