// The last block's attention, where each row is read at only a few tokens.
//
// No keys or values are computed. With x the inputs, a query q has the scores (K^T q) . x, to
// which the keys' bias adds only a constant, and its mixed value is V (sum of weight * x) + bias.
// So K and V are applied once for each query, and the lanes go to the keys.
#pragma once

#include "chunk.h"
#include "layers.h"

class FewQueries {
  public:
    FewQueries(Arena& arena, const Model& model, const Chunk& chunk, Index longest)
        : model_(model),
          chunk_(chunk),
          inputs_(arena.matrix(model.width, chunk.whole_rows.count)),
          directions_(arena.matrix(model.width, chunk.read.count)),
          means_(arena.matrix(model.width, chunk.read.count)),
          weights_(arena.matrix(1, longest)),
          dscores_(arena.matrix(1, longest)) {}

    // Whether this is possible, and cheaper than keys and values.
    bool serves() const {
        const Positions& positions = model_.positions;
        const bool few = 4 * chunk_.read.count <= chunk_.rows * head_width_;
        return few && !positions.rotated_pairs && !positions.buckets;
    }

    void forward(const Block& block, Matrix input, Matrix queries, Matrix mixed) const {
        chunk_.whole_rows.gather(input, inputs_);
        for (Index row = 0; row < inputs_.rows; ++row)
            store(inputs_[row] + inputs_.columns, Vector{});
        for (Index head = 0; head < model_.heads; ++head) {
            linear_transposed(of_head(block.key, head), of_head(queries, head), directions_);
            for_each_query(head, [&](Index query, Index first_key, Index keys) {
                const Matrix x = inputs_.part(0, inputs_.rows, first_key, keys);
                weigh(head, query, x);
                for (Index row = 0; row < x.rows; ++row) {
                    const Vector mean = sum_in_blocks<kLanes>(
                        keys, [&](Index at) { return load(x[row] + at) * load(weights_[0] + at); });
                    means_[row][query] = sum_of_lanes(mean);
                }
            });
            means_.clear_from(means_.columns);
            linear(of_head(block.value, head), means_, of_head(mixed, head));
        }
    }

    // `dinputs` is in whole rows.
    void backward(const Block& block, Matrix queries, Matrix dmixed, Matrix dqueries,
                  Matrix dinputs) const {
        dinputs.clear_from(0);
        for (Index head = 0; head < model_.heads; ++head) {
            const Affine key = {of_head(block.key, head).weight, {}},
                         value = of_head(block.value, head);
            linear_transposed(key, of_head(queries, head), directions_);
            linear_transposed(value, of_head(dmixed, head), means_);
            for_each_query(head, [&](Index query, Index first_key, Index keys) {
                query_backward(head, query, inputs_.part(0, inputs_.rows, first_key, keys),
                               dinputs.part(0, inputs_.rows, first_key, keys));
            });
            add_weight_gradients(value, means_, of_head(dmixed, head));
            add_weight_gradients(key, directions_, of_head(queries, head));
            linear(key, directions_, of_head(dqueries, head));
        }
    }

  private:
    // In the query's columns, replaces its direction by that one's gradient, and the gradient of
    // its mean by the mean itself.
    void query_backward(Index head, Index query, Matrix x, Matrix dx) const {
        const float* weights = weights_[0];
        float* dscores = dscores_[0];
        weigh(head, query, x);
        multiply(transposed(means_).from(query, 0), x, dscores_.part(0, 1, 0, x.columns),
                 Write::kReplace);
        Vector expected{};
        for (Index at = 0; at < x.columns; at += kLanes)
            expected += load(weights + at) * load(dscores + at);
        const float mean = sum_of_lanes(expected);
        for (Index at = 0; at < x.columns; at += kLanes)
            store(dscores + at, load(weights + at) * (load(dscores + at) - mean));
        for (Index row = 0; row < x.rows; ++row) {
            const float direction = directions_[row][query], dmean = means_[row][query];
            Vector ddirection{}, mixed{};
            for (Index at = 0; at < x.columns; at += kLanes) {
                const Vector input = load(x[row] + at), weight = load(weights + at),
                             dscore = load(dscores + at);
                ddirection += input * dscore;
                mixed += input * weight;
                store(dx[row] + at, load(dx[row] + at) + direction * dscore + dmean * weight);
            }
            const Quad sums = sums_of_lanes(ddirection, mixed, ddirection, mixed);
            directions_[row][query] = sums[0];
            means_[row][query] = sums[1];
        }
    }

    // The query's softmax weights, and zero in the spare lanes.
    void weigh(Index head, Index query, Matrix x) const {
        float* scores = weights_[0];
        multiply(transposed(directions_).from(query, 0), x, weights_.part(0, 1, 0, x.columns),
                 Write::kReplace);
        const float slope = model_.positions.slopes[head];
        Vector distances = float(x.columns - 1) - __builtin_convertvector(lane_numbers(), Vector);
        Vector highest = splat(-kInfinity);
        for (Index at = 0; at < x.columns; at += kLanes, distances -= kLanes) {
            const Vector score =
                distances >= 0 ? load(scores + at) - slope * distances : splat(-kInfinity);
            store(scores + at, score);
            highest = maximum(highest, score);
        }
        float top = highest[0];
        for (int i = 1; i < kLanes; ++i) top = std::max(top, highest[i]);
        const Vector total = sum_in_blocks<kLanes>(x.columns, [&](Index at) {
            const Vector odds = exponential(load(scores + at) - top);
            store(scores + at, odds);
            return odds;
        });
        const float share = 1 / sum_of_lanes(total);
        for (Index at = 0; at < x.columns; at += kLanes)
            store(scores + at, load(scores + at) * share);
    }

    template <class Visit>
    void for_each_query(Index head, Visit visit) const {
        const Places& read = chunk_.read;
        for (Index row = 0; row < chunk_.rows; ++row) {
            for (Index query = read.row_starts[row]; query < read.row_starts[row + 1]; ++query) {
                const Index end = read.columns[query] + 1;
                const Index keys = std::min<float>(end, model_.positions.windows[head]);
                visit(query, chunk_.whole_row_starts[row] + end - keys, keys);
            }
        }
    }

    Matrix of_head(Matrix all, Index head) const {
        return all.part(head * head_width_, head_width_, 0, all.columns);
    }

    Affine of_head(const Affine& layer, Index head) const {
        const auto from = [](Parameter all, Index start) -> Parameter {
            return {all.values + start, all.gradient ? all.gradient + start : nullptr};
        };
        return {from(layer.weight, head * head_width_ * model_.width),
                from(layer.bias, head * head_width_)};
    }

    const Model& model_;
    const Chunk& chunk_;
    Index head_width_ = model_.width / model_.heads;
    Matrix inputs_;              // in whole rows, with a vector of zeros after the last
    Matrix directions_, means_;  // of one head: K^T q, and the weighted mean of the inputs
    Matrix weights_, dscores_;   // of one query
};
