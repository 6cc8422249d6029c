// The memory of one pass over a chunk. `queries` counts the tokens that a block computes in full:
// all of them, but in the last block only those that are read.
#pragma once

#include "attention.h"
#include "layers.h"

// What a block's forward pass leaves for its backward pass.
struct BlockActivations {
    Normed attention_input;
    Matrix asking;  // in the last block, its columns at the tokens that are read
    QueriesKeysValues projected;
    Matrix mixed;
    Normed mlp_input;
    Matrix hidden, gelu_slopes;

    BlockActivations(Arena& arena, const Model& model, Index tokens, Index queries, bool training)
        : attention_input(arena, model.width, tokens),
          asking(arena.matrix(model.width, queries)),
          projected{arena.matrix(model.width, queries), arena.matrix(model.width, tokens),
                    arena.matrix(model.width, tokens)},
          mixed(arena.matrix(model.width, queries)),
          mlp_input(arena, model.width, queries),
          hidden(arena.matrix(model.hidden, queries)),
          gelu_slopes(arena.matrix(training ? model.hidden : 0, queries)) {}
};

// The gradients within a block. Every block uses the same memory.
struct BlockGradients {
    Matrix hidden;
    Matrix of_queries;  // in turn: of the MLP's input, the mixed values, and the asking tokens
    QueriesKeysValues projected;
    Matrix attention_input;

    BlockGradients(Arena& arena, const Model& model, Index tokens, Index queries)
        : hidden(arena.matrix(model.hidden, queries)),
          of_queries(arena.matrix(model.width, queries)),
          projected{arena.matrix(model.width, queries), arena.matrix(model.width, tokens),
                    arena.matrix(model.width, tokens)},
          attention_input(arena.matrix(model.width, tokens)) {}
};
