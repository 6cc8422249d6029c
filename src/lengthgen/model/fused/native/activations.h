// The memory of a block. `queries` counts the tokens that it computes in full: all the distinct
// ones, but in the last block only those that are read.
#pragma once

#include "attention.h"
#include "layers.h"

inline QueriesKeysValues projections(Arena& arena, const Model& model, const Chunk& chunk,
                                     Index queries) {
    return {arena.matrix(model.width, queries), arena.matrix(model.width, chunk.whole_rows.count),
            arena.matrix(model.width, chunk.whole_rows.count)};
}

// What a block's forward pass leaves for its backward pass.
struct BlockActivations {
    Normed attention_input;
    Matrix asking;  // in the last block, its columns at the tokens that are read
    QueriesKeysValues projected;
    KeptWeights weights;
    Matrix mixed;
    Normed mlp_input;
    Matrix hidden, gelu_slopes;

    BlockActivations(Arena& arena, const Model& model, const Chunk& chunk, Index queries,
                     bool training)
        : attention_input(arena, model.width, chunk.distinct.count),
          asking(arena.matrix(model.width, queries)),
          projected(projections(arena, model, chunk, queries)),
          weights(arena,
                  training ? model.hidden * std::min(chunk.whole_rows.count, 2 * kChunkTokens) : 0),
          mixed(arena.matrix(model.width, queries)),
          mlp_input(arena, model.width, queries),
          hidden(arena.matrix(model.hidden, queries)),
          gelu_slopes(arena.matrix(training ? model.hidden : 1, queries)) {}
};

// The gradients within a block. Every block uses the same memory.
struct BlockGradients {
    Matrix hidden;
    Matrix of_queries;  // in turn: of the MLP's input, the mixed values, and the asking tokens
    QueriesKeysValues projected;
    Matrix attention_input;

    BlockGradients(Arena& arena, const Model& model, const Chunk& chunk, Index queries)
        : hidden(arena.matrix(model.hidden, queries)),
          of_queries(arena.matrix(model.width, queries)),
          projected(projections(arena, model, chunk, queries)),
          attention_input(arena.matrix(model.width, chunk.distinct.count)) {}
};
