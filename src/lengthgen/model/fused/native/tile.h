// Softmax attention for one head and up to a vector of one row's queries. Scores and weights are
// (keys, lanes), with a query in each lane.
#pragma once

#include "multiply.h"

struct Tile {
    Index head, heads, head_width;
    Index first_query, queries;
    Index first_key, keys;  // those that any of the queries sees
    Vector distances;       // from each query back to the first key

    Matrix of_queries(Matrix all) const {
        return all.part(head * head_width, head_width, first_query, queries);
    }
    Matrix of_keys(Matrix all) const {
        return all.part(head * head_width, head_width, first_key, keys);
    }

    // The floats that its scores take, with spare keys to make whole squares of lanes.
    Index room() const { return round_up(keys, kLanes) * kLanes; }
    Matrix scores_in(float* room) const { return {room, keys, kLanes, kLanes}; }
};

// The dot product of each key with each query. A few spare keys make whole tiles of registers.
inline void compare(Matrix keys, Matrix queries, Matrix products) {
    products.rows = round_up(products.rows, 4);
    multiply_panel<1>(transposed(keys), queries, products, Write::kReplace, nullptr);
}

// For each query, the weighted sum of the keys' vectors.
inline void mix(Matrix of_keys, Matrix weights, Matrix of_queries) {
    for (Index key = 0; key < weights.rows; key += kSumBlock) {
        const Matrix block = weights.part(key, std::min(kSumBlock, weights.rows - key), 0, kLanes);
        multiply_panel<1>(as_is(of_keys).from(0, key), block, of_queries,
                          key ? Write::kAdd : Write::kReplace, nullptr);
    }
}

// Adds to each key the weighted sum of the queries' vectors, and zero to the spare lanes.
inline void spread(Matrix of_queries, Matrix weights, Matrix of_keys, Matrix scratch) {
    for (Index key = weights.rows; key % kLanes; ++key) store(weights[key], Vector{});
    transpose(weights, scratch);
    multiply(as_is(of_queries), scratch.part(0, of_queries.columns, 0, weights.rows), of_keys,
             Write::kAdd);
}

// Visits each score of a key that is not in the future, with the place of its bucket's bias.
template <class Visit>
inline void for_each_bucket(const Positions& positions, const Tile& tile, Matrix scores,
                            Visit visit) {
    if (!positions.buckets) return;
    for (Index query = 0; query < tile.queries; ++query) {
        const Index farthest = tile.distances[query];
        for (Index key = 0; key <= farthest; ++key) {
            visit(scores[key][query], positions.buckets[farthest - key] * tile.heads + tile.head);
        }
    }
}

// Turns scores into weights, after the position scheme's biases and the causal mask.
inline void softmax(const Positions& positions, const Tile& tile, Matrix scores) {
    for_each_bucket(positions, tile, scores, [&](float& score, Index bias) {
        score += positions.bucket_biases.values[bias];
    });
    const float slope = positions.slopes[tile.head], window = positions.windows[tile.head];
    Vector highest = splat(-kInfinity), distances = tile.distances;
    for (Index key = 0; key < scores.rows; ++key, distances -= 1) {
        const IntVector seen = (distances >= 0) & (distances < window);
        const Vector score = seen ? load(scores[key]) - slope * distances : splat(-kInfinity);
        store(scores[key], score);
        highest = maximum(highest, score);
    }
    const Vector total = sum_in_blocks<1>(scores.rows, [&](Index key) {
        const Vector odds = exponential(load(scores[key]) - highest);
        store(scores[key], odds);
        return odds;
    });
    const Vector share = 1.0f / total;
    for (Index key = 0; key < scores.rows; ++key) store(scores[key], load(scores[key]) * share);
}

// Turns the gradient of the weights into that of the scores.
inline void softmax_backward(const Positions& positions, const Tile& tile, Matrix weights,
                             Matrix gradient) {
    Vector mean{};
    for (Index key = 0; key < weights.rows; ++key) mean += load(weights[key]) * load(gradient[key]);
    for (Index key = 0; key < weights.rows; ++key)
        store(gradient[key], load(weights[key]) * (load(gradient[key]) - mean));
    for_each_bucket(positions, tile, gradient, [&](float dscore, Index bias) {
        positions.bucket_biases.gradient[bias] += dscore;
    });
}
