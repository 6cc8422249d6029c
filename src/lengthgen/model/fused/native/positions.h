// Embeddings, and what their columns do to queries and keys.
#pragma once

#include "chunk.h"

// Tables are (tokens, width), so embeddings are put together in `by_token` and then transposed.
inline void embed(const Model& model, const Chunk& chunk, Matrix by_token, Matrix stream) {
    const Positions& positions = model.positions;
    const float scale = positions.token_scale;
    for (Index at = 0; at < stream.columns; ++at) {
        float* __restrict sum = by_token[at];
        const float* token = model.embedding.values + chunk.tokens[at] * model.width;
        for (Index i = 0; i < stream.rows; ++i) sum[i] = token[i] * scale;
        if (!positions.table.values) continue;
        const float* position = positions.table.values + chunk.positions[at] * model.width;
        for (Index i = 0; i < stream.rows; ++i) sum[i] += position[i];
    }
    transpose(by_token, stream);
    stream.clear_from(stream.columns);
}

inline void embed_backward(const Model& model, const Chunk& chunk, Matrix by_token,
                           Matrix dstream) {
    const Positions& positions = model.positions;
    const float scale = positions.token_scale;
    transpose(dstream, by_token);
    for (Index at = 0; at < dstream.columns; ++at) {
        const float* __restrict dsum = by_token[at];
        float* token = model.embedding.gradient + chunk.tokens[at] * model.width;
        for (Index i = 0; i < dstream.rows; ++i) token[i] += dsum[i] * scale;
        if (!positions.table.gradient) continue;
        float* position = positions.table.gradient + chunk.positions[at] * model.width;
        for (Index i = 0; i < dstream.rows; ++i) position[i] += dsum[i];
    }
}

enum class Direction { kForward, kBackward };

// The tables of scales and angles, looked up for some tokens.
class ColumnEffects {
  public:
    ColumnEffects(Arena& arena, const Model& model, Index tokens)
        : heads_(model.heads),
          scales_(arena.matrix(1, tokens)),
          cosines_(arena.matrix(model.positions.rotated_pairs, tokens)),
          sines_(arena.matrix(model.positions.rotated_pairs, tokens)) {}

    void look_up(const Positions& positions, const Places& places) const {
        look_up(positions.query_scales, places, scales_);
        look_up(positions.cosines, places, cosines_);
        look_up(positions.sines, places, sines_);
    }

    // Its own backward pass.
    void scale(Matrix queries) const {
        const float* scales = scales_.data;
        for (Index row = 0; row < queries.rows; ++row) {
            for (Index at = 0; at < queries.columns; at += kLanes) {
                store(queries[row] + at, load(queries[row] + at) * load(scales + at));
            }
        }
    }

    // Turns each adjacent pair of a head's features. The backward pass turns them back.
    void rotate(Matrix vectors, Direction direction) const {
        const float sign = direction == Direction::kForward ? 1 : -1;
        for (Index head = 0; head < heads_; ++head) {
            for (Index pair = 0; pair < cosines_.rows; ++pair) {
                const Index row = head * (vectors.rows / heads_) + 2 * pair;
                for (Index at = 0; at < vectors.columns; at += kLanes) {
                    const Vector cosine = load(cosines_[pair] + at),
                                 sine = sign * load(sines_[pair] + at);
                    const Vector even = load(vectors[row] + at), odd = load(vectors[row + 1] + at);
                    store(vectors[row] + at, even * cosine - odd * sine);
                    store(vectors[row + 1] + at, even * sine + odd * cosine);
                }
            }
        }
    }

  private:
    static void look_up(const float* table, const Places& places, Matrix found) {
        for (Index row = 0; row < found.rows; ++row) {
            for (Index at = 0; at < places.count; ++at)
                found[row][at] = table[places.columns[at] * found.rows + row];
        }
        found.clear_from(places.count);
    }

    Index heads_;
    Matrix scales_, cosines_, sines_;
};
