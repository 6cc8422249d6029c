// Causal softmax attention, for one vector of queries at a time. The weights are never stored: the
// backward pass computes them again, so memory is linear in the length.
#pragma once

#include "batch.h"
#include "multiply.h"

struct QueriesKeysValues {
    Matrix queries, keys, values;
};

// Up to a vector of one row's queries, for one head, with the keys that any of them sees.
struct Tile {
    Index head, head_width;
    Index first_query, queries;
    Index first_key, keys;
    Vector distances;  // from each query back to the first key

    Matrix of_queries(Matrix all) const {
        return all.part(head * head_width, head_width, first_query, queries);
    }
    Matrix of_keys(Matrix all) const {
        return all.part(head * head_width, head_width, first_key, keys);
    }
};

class Attention {
  public:
    Attention(Arena& arena, const Model& model, Index longest)
        : model_(model),
          weights_(arena.take<float>(round_up(longest, kLanes) * kLanes)),
          dscores_(arena.take<float>(round_up(longest, kLanes) * kLanes)),
          by_query_(arena.matrix(kLanes, longest)) {}

    // A tile's spare lanes spill into the next row, whose own tile then replaces them.
    void forward(const Chunk& chunk, const Places& asking, QueriesKeysValues x,
                 Matrix mixed) const {
        for_each_tile(chunk, asking, [&](const Tile& tile) {
            mix(tile.of_keys(x.values), softmax(tile, x), tile.of_queries(mixed));
        });
        mixed.clear_from(mixed.columns);
    }

    void backward(const Chunk& chunk, const Places& asking, QueriesKeysValues x, Matrix dmixed,
                  QueriesKeysValues dx) const {
        dx.keys.clear_from(0);
        dx.values.clear_from(0);
        for_each_tile(chunk, asking, [&](const Tile& tile) {
            const Matrix weights = softmax(tile, x);
            const Matrix dscores =
                compare(tile.of_keys(x.values), tile.of_queries(dmixed), dscores_);
            softmax_backward(weights, dscores);
            if (model_.positions.buckets) bucket_biases_backward(tile, dscores);
            mix(tile.of_keys(x.keys), dscores, tile.of_queries(dx.queries));
            spread(tile.of_queries(dmixed), weights, tile.of_keys(dx.values));
            spread(tile.of_queries(x.queries), dscores, tile.of_keys(dx.keys));
        });
        dx.queries.clear_from(dx.queries.columns);
    }

  private:
    template <class Visit>
    void for_each_tile(const Chunk& chunk, const Places& asking, Visit visit) const {
        Tile tile;
        tile.head_width = model_.width / model_.heads;
        for (tile.head = 0; tile.head < model_.heads; ++tile.head) {
            const float window = model_.positions.windows[tile.head];
            for (Index row = 0; row < chunk.rows; ++row) {
                const Index end = asking.row_starts[row + 1];
                for (tile.first_query = asking.row_starts[row]; tile.first_query < end;
                     tile.first_query += kLanes) {
                    tile.queries = std::min<Index>(kLanes, end - tile.first_query);
                    const int* columns = asking.columns + tile.first_query;
                    const Index unseen = std::max(0.0f, columns[0] + 1 - window);
                    tile.first_key = chunk.all.row_starts[row] + unseen;
                    tile.keys = columns[tile.queries - 1] + 1 - unseen;
                    for (int i = 0; i < kLanes; ++i)
                        tile.distances[i] = columns[std::min<Index>(i, tile.queries - 1)] - unseen;
                    visit(tile);
                }
            }
        }
    }

    // The (keys, queries) dot products. A few more keys make whole tiles of registers.
    static Matrix compare(Matrix keys, Matrix queries, float* room) {
        const Matrix products{room, round_up(keys.columns, 4), kLanes, kLanes};
        multiply_panel<1>(transposed(keys), queries, products, Write::kReplace, nullptr);
        return products.part(0, keys.columns, 0, kLanes);
    }

    // For each query, the weighted sum of the keys' vectors.
    static void mix(Matrix of_keys, Matrix weights, Matrix of_queries) {
        multiply_panel<1>(as_is(of_keys), weights, of_queries, Write::kReplace, nullptr);
    }

    // Adds to each key the weighted sum of the queries' vectors, and zero to the spare lanes.
    void spread(Matrix of_queries, Matrix weights, Matrix of_keys) const {
        for (Index key = weights.rows; key % kLanes; ++key) store(weights[key], Vector{});
        transpose(weights, by_query_);
        multiply(as_is(of_queries), by_query_.part(0, of_queries.columns, 0, weights.rows), of_keys,
                 Write::kAdd);
    }

    Matrix softmax(const Tile& tile, QueriesKeysValues x) const {
        const Matrix scores = compare(tile.of_keys(x.keys), tile.of_queries(x.queries), weights_);
        if (model_.positions.buckets) add_bucket_biases(tile, scores);
        const float slope = model_.positions.slopes[tile.head],
                    window = model_.positions.windows[tile.head];
        Vector highest = splat(-kInfinity), total{}, distances = tile.distances;
        for (Index key = 0; key < scores.rows; ++key, distances -= 1) {
            const IntVector seen = (distances >= 0) & (distances < window);
            const Vector score = seen ? load(scores[key]) - slope * distances : splat(-kInfinity);
            store(scores[key], score);
            highest = maximum(highest, score);
        }
        for (Index key = 0; key < scores.rows; ++key) {
            const Vector odds = exponential(load(scores[key]) - highest);
            store(scores[key], odds);
            total += odds;
        }
        const Vector share = 1.0f / total;
        for (Index key = 0; key < scores.rows; ++key) store(scores[key], load(scores[key]) * share);
        return scores;
    }

    // Turns the gradient of the weights into that of the scores.
    static void softmax_backward(Matrix weights, Matrix gradient) {
        Vector mean{};
        for (Index key = 0; key < weights.rows; ++key)
            mean += load(weights[key]) * load(gradient[key]);
        for (Index key = 0; key < weights.rows; ++key)
            store(gradient[key], load(weights[key]) * (load(gradient[key]) - mean));
    }

    template <class Visit>
    void for_each_bucket(const Tile& tile, Matrix scores, Visit visit) const {
        for (Index query = 0; query < tile.queries; ++query) {
            const Index farthest = tile.distances[query];
            for (Index key = 0; key <= farthest; ++key) {
                visit(model_.positions.buckets[farthest - key] * model_.heads + tile.head,
                      scores[key][query]);
            }
        }
    }

    void add_bucket_biases(const Tile& tile, Matrix scores) const {
        const float* biases = model_.positions.bucket_biases.values;
        for_each_bucket(tile, scores, [&](Index bias, float& score) { score += biases[bias]; });
    }

    void bucket_biases_backward(const Tile& tile, Matrix dscores) const {
        float* dbiases = model_.positions.bucket_biases.gradient;
        for_each_bucket(tile, dscores, [&](Index bias, float dscore) { dbiases[bias] += dscore; });
    }

    const Model& model_;
    float *weights_, *dscores_;  // (keys, lanes)
    Matrix by_query_;            // either of them, transposed
};
