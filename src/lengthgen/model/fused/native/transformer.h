// The model of `model/transformer.py` on one chunk of rows, forward and backward.
#pragma once

#include "activations.h"
#include "few_queries.h"
#include "positions.h"

class Transformer {
  public:
    // Only lays out memory, so that a chunk without tokens can tell how much is needed.
    Transformer(Arena& arena, const Model& model, const Chunk& chunk, Index longest, bool training)
        : model_(model),
          chunk_(chunk),
          training_(training),
          attention_(arena, model, chunk, longest),
          few_queries_(arena, model, chunk, longest),
          at_distinct_(arena, model, chunk.distinct.count),
          at_read_(arena, model, chunk.read.count),
          by_token_(arena.transposable(chunk.distinct.count, model.width)),
          stream_(arena.transposable(model.width, chunk.distinct.count)),
          unshared_(arena.matrix(model.width, chunk.distinct.count)),
          read_stream_(arena.matrix(model.width, chunk.read.count)),
          final_(arena, model.width, chunk.read.count),
          logits_(arena.matrix(model.vocabulary, chunk.read.count)),
          blocks_(arena) {
        const Index most_queries = std::max(chunk.distinct.count, chunk.read.count);
        Arena measured(nullptr);
        BlockActivations(measured, model, chunk, most_queries, training);
        block_bytes_ = measured.used();
        arena.skip(block_bytes_ * (training ? model.layers : 1));
        if (training) BlockGradients(arena, model, chunk, most_queries);
    }

    // The (vocabulary, read tokens) logits.
    Matrix forward() const {
        at_distinct_.look_up(model_.positions, chunk_.distinct);
        at_read_.look_up(model_.positions, chunk_.read);
        embed(model_, chunk_, by_token_, stream_);
        for (Index layer = 0; layer < model_.layers; ++layer) block(layer);
        layer_norm(model_.final_norm, read_stream_, final_);
        linear(readout(), final_.output, logits_);
        return logits_;
    }

    // Once the logits hold their gradient. From here on, so do the residual streams.
    void backward() const {
        const Matrix dfinal = gradients(model_.layers - 1).of_queries;
        linear_backward(readout(), final_.output, logits_, dfinal);
        read_stream_.clear_from(0);
        layer_norm_backward(model_.final_norm, final_, dfinal, read_stream_);
        for (Index layer = model_.layers - 1; layer >= 0; --layer) block_backward(layer);
        embed_backward(model_, chunk_, by_token_, stream_);
    }

  private:
    void block(Index layer) const {
        const Block& weights = model_.blocks[layer];
        const BlockActivations x = activations(layer);
        const bool last = is_last(layer);
        const Matrix stream = last ? read_stream_ : stream_, input = x.attention_input.output;

        layer_norm(weights.attention_norm, stream_, x.attention_input);
        if (last) {
            chunk_.read_tokens.gather(input, x.asking);
            chunk_.read_tokens.gather(stream_, read_stream_);
        }
        linear(weights.query, last ? x.asking : input, x.projected.queries);
        at_queries(layer).scale(x.projected.queries);
        x.projected.queries.scale(model_.jitters[layer].sharpness);
        attend(layer, x);
        x.mixed.scale(model_.jitters[layer].gain);
        linear(weights.output, x.mixed, stream, Write::kAdd);

        layer_norm(weights.mlp_norm, stream, x.mlp_input);
        linear(weights.mlp_in, x.mlp_input.output, x.hidden);
        if (training_) {
            gelu<true>(x.hidden, x.gelu_slopes);
        } else {
            gelu<false>(x.hidden, x.gelu_slopes);
        }
        linear(weights.mlp_out, x.hidden, stream, Write::kAdd);
    }

    void block_backward(Index layer) const {
        const Block& weights = model_.blocks[layer];
        const BlockActivations x = activations(layer);
        const BlockGradients d = gradients(layer);
        const bool last = is_last(layer);
        const Matrix dstream = last ? read_stream_ : stream_, input = x.attention_input.output;

        linear_backward(weights.mlp_out, x.hidden, dstream, d.hidden);
        gelu_backward(x.gelu_slopes, d.hidden);
        linear_backward(weights.mlp_in, x.mlp_input.output, d.hidden, d.of_queries);
        layer_norm_backward(weights.mlp_norm, x.mlp_input, d.of_queries, dstream);

        linear_backward(weights.output, x.mixed, dstream, d.of_queries);
        d.of_queries.scale(model_.jitters[layer].gain);
        attend_backward(layer, x, d);
        d.projected.queries.scale(model_.jitters[layer].sharpness);
        at_queries(layer).scale(d.projected.queries);
        if (last) {
            linear_backward(weights.query, x.asking, d.projected.queries, d.of_queries);
            chunk_.read_tokens.add_back(d.of_queries, d.attention_input);
            stream_.clear_from(0);
            chunk_.read_tokens.add_back(read_stream_, stream_);
        } else {
            linear_backward(weights.query, input, d.projected.queries, d.attention_input,
                            Write::kAdd);
        }
        layer_norm_backward(weights.attention_norm, x.attention_input, d.attention_input, stream_);
    }

    // From the scaled queries and the block's input to the mixed values.
    void attend(Index layer, const BlockActivations& x) const {
        const Block& weights = model_.blocks[layer];
        const Matrix input = x.attention_input.output;
        if (is_last(layer) && few_queries_.serves())
            return few_queries_.forward(weights, input, x.projected.queries, x.mixed);
        at_queries(layer).rotate(x.projected.queries, Direction::kForward);
        project(weights.key, input, x.projected.keys, /*rotated=*/true);
        project(weights.value, input, x.projected.values, /*rotated=*/false);
        attention_.forward(asking(layer), x.projected, x.weights, x.mixed);
    }

    void attend_backward(Index layer, const BlockActivations& x, const BlockGradients& d) const {
        const Block& weights = model_.blocks[layer];
        const Matrix input = x.attention_input.output, dmixed = d.of_queries;
        if (is_last(layer) && few_queries_.serves()) {
            few_queries_.backward(weights, x.projected.queries, dmixed, d.projected.queries,
                                  d.projected.keys);
            d.attention_input.clear_from(0);
            return chunk_.whole_rows.add_back(d.projected.keys, d.attention_input);
        }
        attention_.backward(asking(layer), x.projected, x.weights, dmixed, d.projected);
        linear_backward(weights.value, input, of_distinct(d.projected.values), d.attention_input);
        const Matrix dkeys = of_distinct(d.projected.keys);
        at_distinct_.rotate(dkeys, Direction::kBackward);
        linear_backward(weights.key, input, dkeys, d.attention_input, Write::kAdd);
        at_queries(layer).rotate(d.projected.queries, Direction::kBackward);
    }

    // Keys or values: computed for the distinct tokens, and laid out in whole rows.
    void project(const Affine& layer, Matrix input, Matrix whole_rows, bool rotated) const {
        const Matrix projected = chunk_.shares_tokens() ? unshared_ : whole_rows;
        linear(layer, input, projected);
        if (rotated) at_distinct_.rotate(projected, Direction::kForward);
        if (chunk_.shares_tokens()) chunk_.whole_rows.gather(projected, whole_rows);
    }

    // Their gradient, added up over the rows that share a token.
    Matrix of_distinct(Matrix dwhole_rows) const {
        if (!chunk_.shares_tokens()) return dwhole_rows;
        unshared_.clear_from(0);
        chunk_.whole_rows.add_back(dwhole_rows, unshared_);
        return unshared_;
    }

    bool is_last(Index layer) const { return layer == model_.layers - 1; }
    const Places& asking(Index layer) const {
        return is_last(layer) ? chunk_.read : chunk_.distinct;
    }
    const ColumnEffects& at_queries(Index layer) const {
        return is_last(layer) ? at_read_ : at_distinct_;
    }
    Affine readout() const { return {model_.embedding, {}}; }

    // Without a backward pass, each block takes over the memory of the one before.
    BlockActivations activations(Index layer) const {
        Arena arena = blocks_;
        arena.skip(training_ ? layer * block_bytes_ : 0);
        return {arena, model_, chunk_, asking(layer).count, training_};
    }

    BlockGradients gradients(Index layer) const {
        Arena arena = blocks_;
        arena.skip(model_.layers * block_bytes_);
        return {arena, model_, chunk_, asking(layer).count};
    }

    const Model& model_;
    const Chunk& chunk_;
    bool training_;
    Attention attention_;
    FewQueries few_queries_;
    ColumnEffects at_distinct_, at_read_;
    Matrix by_token_, stream_;
    Matrix unshared_;  // keys or values, before they are copied to each row that has them
    Matrix read_stream_;
    Normed final_;
    Matrix logits_;
    Arena blocks_;
    Index block_bytes_;
};
