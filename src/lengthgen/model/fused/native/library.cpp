// The functions that Python calls. They trust a batch whose extent it has checked.

#include "denormals.h"
#include "optimizer.h"
#include "transformer.h"

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace {

template <class Visit>
void for_each_chunk(const Model& model, const Batch& batch, const Extent& extent, void* workspace,
                    bool training, Visit visit) {
    Arena arena(workspace);
    Chunk chunk(arena, model, Chunk::capacity(extent.longest));
    for (RowQueue rows(batch, /*sorted=*/training);
         chunk.refill(rows, Chunk::even_size(extent.tokens));) {
        Arena rest = arena;
        visit(chunk, Transformer(rest, model, chunk, extent.longest, training));
    }
}

}  // namespace

// The most lanes that this CPU and its operating system support. Ask the baseline build.
EXPORTED Index supported_lanes() {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 4;
    return __builtin_cpu_supports("avx512f") ? 16 : 8;
#else
    return 4;
#endif
}

EXPORTED void measure_batch(const Batch* batch, Extent* extent) {
    *extent = measure(*batch);
}

// Enough for any batch with rows up to this long. Without an optimizer, for `logits` alone.
EXPORTED Index workspace_bytes(const Model* model, const Optimizer* optimizer, Index longest) {
    Arena pass(nullptr);
    Chunk chunk(pass, *model, Chunk::capacity(longest));
    chunk.distinct.count = chunk.whole_rows.count = chunk.read.count = Chunk::capacity(longest);
    Transformer(pass, *model, chunk, longest, optimizer != nullptr);
    Index bytes = pass.used();
    for (Index i = 0; optimizer && i < optimizer->count; ++i) {
        const Trained& trained = optimizer->parameters[i];
        if (trained.square) continue;
        Arena muon(nullptr);
        Orthogonalizer(muon, trained.rows, trained.columns);
        bytes = std::max(bytes, muon.used());
    }
    return bytes + Arena::kLine;  // to align the start
}

// Writes (read tokens, vocabulary) numbers.
EXPORTED void logits(const Model* model, const Batch* batch, const Extent* extent, void* workspace,
                     float* result) {
    const FlushDenormals flushing;
    for_each_chunk(*model, *batch, *extent, workspace, false,
                   [&](const Chunk&, const Transformer& transformer) {
                       const Matrix found = transformer.forward();
                       for (Index at = 0; at < found.columns; ++at) {
                           for (Index token = 0; token < found.rows; ++token)
                               *result++ = found[token][at];
                       }
                   });
}

// Returns the mean loss of the read tokens, and leaves its gradients, unclipped, in the optimizer.
EXPORTED double train_step(const Model* model, const Batch* batch, const Extent* extent,
                           void* workspace, const Optimizer* optimizer, double adamw_rate,
                           double muon_rate) {
    const FlushDenormals flushing;
    std::fill_n(optimizer->gradients, optimizer->gradient_count, 0.0f);
    double loss = extent->reads ? 0 : NAN;
    for_each_chunk(*model, *batch, *extent, workspace, true,
                   [&](const Chunk& chunk, const Transformer& transformer) {
                       loss += cross_entropy(transformer.forward(), chunk.targets,
                                             1.0f / extent->reads);
                       transformer.backward();
                   });
    update(*optimizer, adamw_rate, muon_rate, Arena(workspace));
    return loss;
}
