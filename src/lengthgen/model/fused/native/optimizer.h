// The update of `training/optimizer.py`: gradient clipping, then Muon or AdamW.
#pragma once

#include <cmath>

#include "multiply.h"

// The Newton-Schulz iteration X <- X p(X^T X), or p(X X^T) X for a wide matrix, in place.
class Orthogonalizer {
  public:
    Orthogonalizer(Arena& arena, Index rows, Index columns)
        : x_(arena.matrix(rows, columns)),
          next_(arena.matrix(rows, columns)),
          wide_(rows < columns),
          side_(std::min(rows, columns)),
          gram_(arena.transposable(side_, side_)),
          factor_(arena.transposable(side_, side_)),
          product_(arena.transposable(side_, side_)),
          spare_(arena.transposable(side_, side_)) {}

    Matrix matrix() const { return x_; }

    // For an oblong matrix it is cheaper to iterate on the small Gram matrix alone. Its rounding
    // errors grow about twelvefold a step, so it is soon computed afresh.
    void run(const Optimizer& optimizer) {
        const Index most = x_.rows == x_.columns ? 1 : 3;
        x_.clear_from(x_.columns);
        normalize();
        for (Index left = optimizer.newton_schulz_steps; left > 0;) {
            const Index steps = (left - 1) % most + 1;
            iterate(optimizer.newton_schulz, steps);
            left -= steps;
        }
    }

  private:
    // Polynomials of one Gram matrix commute, so all their products are symmetric. Only the rows
    // up to the diagonal are computed, a strip at a time, and the rest is their mirror image.
    template <class Fill>
    static void fill_symmetric(Matrix result, Fill fill) {
        for (Index row = 0; row < result.rows; row += kLanes) {
            const Index end = std::min(row + kLanes, result.rows);
            fill(row, result.part(row, end - row, 0, end));
            transpose(result.part(row, kLanes, 0, row), result.part(0, row, row, kLanes));
        }
    }

    static void multiply_symmetric(Strided a, Matrix b, Matrix result) {
        fill_symmetric(result, [&](Index row, Matrix strip) {
            multiply(a.from(row, 0), b, strip, Write::kReplace);
        });
    }

    void normalize() const {
        const Matrix x = x_;
        Vector squares{};
        for (Index row = 0; row < x.rows; ++row) {
            Vector of_row{};
            for (Index at = 0; at < x.columns; at += kLanes)
                of_row += load(x[row] + at) * load(x[row] + at);
            squares += of_row;
        }
        const float scale = 1 / std::max(std::sqrt(sum_of_lanes(squares)), 1e-7f);
        for (Index row = 0; row < x.rows; ++row) {
            for (Index at = 0; at < x.columns; at += kLanes)
                store(x[row] + at, load(x[row] + at) * scale);
        }
    }

    void iterate(const double (&coefficients)[3], Index steps) {
        if (wide_) {
            fill_symmetric(gram_, [&](Index row, Matrix strip) {
                strip.clear_from(0);
                add_dot_products(x_.part(row, strip.rows, 0, x_.columns),
                                 x_.part(0, strip.columns, 0, x_.columns), strip);
            });
        } else {
            multiply_symmetric(transposed(x_), x_, gram_);
        }
        polynomial(coefficients, product_);
        for (Index step = 1; step < steps; ++step) {
            const Matrix applied = step == 1 ? product_ : factor_;
            multiply_symmetric(as_is(applied), gram_, spare_);
            multiply_symmetric(as_is(spare_), applied, gram_);
            polynomial(coefficients, factor_);
            multiply_symmetric(as_is(product_), factor_, spare_);
            std::swap(product_, spare_);
        }
        if (wide_) {
            multiply(as_is(product_), x_, next_, Write::kReplace);
        } else {
            multiply(as_is(x_), product_, next_, Write::kReplace);
        }
        std::swap(x_, next_);
    }

    // a + b G + c G^2
    void polynomial(const double (&coefficients)[3], Matrix result) const {
        const float a = coefficients[0], b = coefficients[1], c = coefficients[2];
        const Matrix gram = gram_;
        multiply_symmetric(as_is(gram), gram, result);
        for (Index row = 0; row < gram.rows; ++row) {
            for (Index at = 0; at < gram.columns; at += kLanes) {
                store(result[row] + at, b * load(gram[row] + at) + c * load(result[row] + at));
            }
        }
        for (Index row = 0; row < gram.rows; ++row) result[row][row] += a;
    }

    Matrix x_, next_;
    bool wide_;
    Index side_;
    Matrix gram_, factor_, product_, spare_;
};

inline void muon(const Optimizer& optimizer, const Trained& trained, float clip, double rate,
                 Arena arena) {
    const Index rows = trained.rows, columns = trained.columns;
    const float momentum = optimizer.momentum, novelty = 1 - optimizer.momentum;
    Orthogonalizer orthogonalizer(arena, rows, columns);
    for (Index row = 0; row < rows; ++row) {
        const float* __restrict gradients = trained.parameter.gradient + row * columns;
        float* __restrict means = trained.mean + row * columns;
        float* __restrict ahead = orthogonalizer.matrix()[row];
        for (Index i = 0; i < columns; ++i) {
            const float gradient = gradients[i] * clip;
            means[i] += novelty * (gradient - means[i]);
            ahead[i] = gradient + momentum * (means[i] - gradient);  // Nesterov's
        }
    }
    orthogonalizer.run(optimizer);
    const float kept = 1 - rate * trained.weight_decay;
    const float size = rate * std::sqrt(std::max(1.0, double(rows) / columns));
    for (Index row = 0; row < rows; ++row) {
        float* __restrict values = trained.parameter.values + row * columns;
        const float* __restrict update = orthogonalizer.matrix()[row];
        for (Index i = 0; i < columns; ++i) values[i] = values[i] * kept - size * update[i];
    }
}

inline void adamw(const Optimizer& optimizer, const Trained& trained, float clip, double rate) {
    const double steps = ++*trained.steps;
    const float size = rate / (1 - std::pow(optimizer.beta1, steps));
    const float correction = 1 / std::sqrt(1 - std::pow(optimizer.beta2, steps));
    const float kept = 1 - rate * trained.weight_decay, epsilon = optimizer.epsilon;
    const float novelty1 = 1 - optimizer.beta1, novelty2 = 1 - optimizer.beta2,
                beta2 = optimizer.beta2;
    const float* __restrict gradients = trained.parameter.gradient;
    float* __restrict values = trained.parameter.values;
    float* __restrict means = trained.mean;
    float* __restrict squares = trained.square;
    for (Index i = 0, count = trained.rows * trained.columns; i < count; ++i) {
        const float gradient = gradients[i] * clip;
        means[i] += novelty1 * (gradient - means[i]);
        squares[i] = beta2 * squares[i] + novelty2 * gradient * gradient;
        values[i] =
            values[i] * kept - size * means[i] / (std::sqrt(squares[i]) * correction + epsilon);
    }
}

inline void update(const Optimizer& optimizer, double adamw_rate, double muon_rate, Arena arena) {
    const double norm = std::sqrt(sum_of_squares(optimizer.gradients, optimizer.gradient_count));
    const float clip = std::min(optimizer.max_gradient_norm / (norm + 1e-6), 1.0);
    for (Index i = 0; i < optimizer.count; ++i) {
        const Trained& trained = optimizer.parameters[i];
        if (trained.square) {
            adamw(optimizer, trained, clip, adamw_rate);
        } else {
            muon(optimizer, trained, clip, muon_rate, arena);
        }
    }
}
