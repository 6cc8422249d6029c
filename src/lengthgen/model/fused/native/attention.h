// Causal attention over a chunk, a tile at a time, in memory that is linear in the length.
#pragma once

#include "chunk.h"
#include "tile.h"

struct QueriesKeysValues {
    Matrix queries, keys, values;
};

// What the forward pass keeps of the weights: those that fit. The others are computed again.
class KeptWeights {
  public:
    KeptWeights(Arena& arena, Index floats) : next_(arena.take<float>(floats)), left_(floats) {}

    // Each copy of this object gives the same tiles the same places.
    float* place(const Tile& tile) {
        if (tile.room() > left_) return nullptr;
        left_ -= tile.room();
        return std::exchange(next_, next_ + tile.room());
    }

  private:
    float* next_;
    Index left_;
};

// Keys and values are those of the chunk's whole rows, and queries those of `asking`.
class Attention {
  public:
    Attention(Arena& arena, const Model& model, const Chunk& chunk, Index longest)
        : model_(model),
          chunk_(chunk),
          weights_(arena.take<float>(round_up(longest, kLanes) * kLanes)),
          dscores_(arena.take<float>(round_up(longest, kLanes) * kLanes)),
          scratch_(arena.matrix(kLanes, longest)) {}

    // A tile's spare lanes spill into the next row, whose own tile then replaces them.
    void forward(const Places& asking, QueriesKeysValues x, KeptWeights kept, Matrix mixed) const {
        for_each_tile(asking, [&](const Tile& tile) {
            float* place = kept.place(tile);
            mix(tile.of_keys(x.values), weigh(tile, x, place ? place : weights_),
                tile.of_queries(mixed));
        });
        mixed.clear_from(mixed.columns);
    }

    void backward(const Places& asking, QueriesKeysValues x, KeptWeights kept, Matrix dmixed,
                  QueriesKeysValues dx) const {
        dx.keys.clear_from(0);
        dx.values.clear_from(0);
        for_each_tile(asking, [&](const Tile& tile) {
            float* place = kept.place(tile);
            const Matrix weights = place ? tile.scores_in(place) : weigh(tile, x, weights_);
            const Matrix dscores = tile.scores_in(dscores_);
            compare(tile.of_keys(x.values), tile.of_queries(dmixed), dscores);
            spread(tile.of_queries(dmixed), weights, tile.of_keys(dx.values), scratch_);
            softmax_backward(model_.positions, tile, weights, dscores);
            mix(tile.of_keys(x.keys), dscores, tile.of_queries(dx.queries));
            spread(tile.of_queries(x.queries), dscores, tile.of_keys(dx.keys), scratch_);
        });
        dx.queries.clear_from(dx.queries.columns);
    }

  private:
    Matrix weigh(const Tile& tile, QueriesKeysValues x, float* place) const {
        const Matrix weights = tile.scores_in(place);
        compare(tile.of_keys(x.keys), tile.of_queries(x.queries), weights);
        softmax(model_.positions, tile, weights);
        return weights;
    }

    template <class Visit>
    void for_each_tile(const Places& asking, Visit visit) const {
        for (Index head = 0; head < model_.heads; ++head) {
            for (Index row = 0; row < chunk_.rows; ++row) {
                const Index end = asking.row_starts[row + 1];
                for (Index first = asking.row_starts[row]; first < end; first += kLanes) {
                    visit(tile_at(asking, head, row, first, std::min<Index>(kLanes, end - first)));
                }
            }
        }
    }

    Tile tile_at(const Places& asking, Index head, Index row, Index first, Index queries) const {
        const int *columns = asking.columns + first, last = columns[queries - 1];
        const int unseen = std::max(0.0f, columns[0] + 1 - model_.positions.windows[head]);
        IntVector each;
        std::memcpy(&each, columns, sizeof each);
        each = lane_numbers() < int(queries) ? each : last;
        return {head,
                model_.heads,
                head_width_,
                first,
                queries,
                chunk_.whole_row_starts[row] + unseen,
                last + 1 - unseen,
                __builtin_convertvector(each - unseen, Vector)};
    }

    const Model& model_;
    const Chunk& chunk_;
    Index head_width_ = model_.width / model_.heads;
    float *weights_, *dscores_;
    Matrix scratch_;
};
