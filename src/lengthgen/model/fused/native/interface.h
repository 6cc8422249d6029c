// What Python and the kernel pass to each other. `interface.py` repeats it field for field.
#pragma once

#include <cstdint>

using Index = std::int64_t;

// A tensor of the torch module, in place. Without a gradient it is not trained.
struct Parameter {
    float* values;
    float* gradient;
};

// A linear layer or a layer norm.
struct Affine {
    Parameter weight;
    Parameter bias;
};

struct Block {
    Affine attention_norm, query, key, value, output;
    Affine mlp_norm, mlp_in, mlp_out;
};

// Factors on a block's queries and on its mixed values. They are 1 but in training.
struct Jitter {
    float sharpness, gain;
};

// A position scheme, by what it does. A table that it does not use is null.
struct Positions {
    Parameter table;            // (positions, width), added to the token embeddings
    const float* query_scales;  // (columns)
    const float* cosines;       // (columns, rotated pairs)
    const float* sines;         // (columns, rotated pairs)
    const float* slopes;        // (heads)
    const float* windows;       // (heads), infinite for a head that sees everything
    Parameter bucket_biases;    // (buckets, heads)
    const Index* buckets;       // (distances)
    Index rotated_pairs;
    float token_scale;
};

struct Model {
    Index layers, heads, width, hidden, vocabulary;
    Parameter embedding;  // (vocabulary, width), which is the readout too
    const Block* blocks;
    const Jitter* jitters;  // (layers)
    Affine final_norm;
    Positions positions;
};

// Groups of rows of one length. Each is laid out as: rows, length, offsets (rows),
// tokens (rows, length), targets (rows, length). A token is read unless its target is unscored.
struct Batch {
    const Index* numbers;
    Index size;
    // If 1, a group ends in places (rows, length), which stand for the columns 0, 1, 2, ... in
    // a token's position. None may be negative, or depend on a later token.
    Index has_places;
};

constexpr Index kUnscored = -1;

// What a batch asks of a model and of the workspace.
struct Extent {
    Index lowest_id, highest_id;  // of the tokens and the scored targets
    Index lowest_offset;
    Index positions;  // one more than the last
    Index longest;
    Index tokens;  // up to the last that is read in each row
    Index reads;
};

// A parameter with its optimizer state.
struct Trained {
    Parameter parameter;
    Index rows, columns;
    float* mean;    // Muon's momentum, or AdamW's first moment
    float* square;  // AdamW's second moment. Null for a matrix that Muon updates
    float* steps;   // how many AdamW has taken
    double weight_decay;
};

struct Optimizer {
    const Trained* parameters;
    Index count;
    float* gradients;  // those of all the parameters, end to end
    Index gradient_count;
    double max_gradient_norm;
    double beta1, beta2, epsilon;
    double momentum;
    double newton_schulz[3];
    Index newton_schulz_steps;
};
