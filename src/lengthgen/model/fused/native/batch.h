// Reads a batch, and cuts it into chunks of whole rows whose activations stay in the cache.
#pragma once

#include "matrix.h"

constexpr Index kChunkTokens = 256;

struct Row {
    const Index *tokens, *targets;
    Index length, offset;

    // Attention is causal, so what follows the last read token changes nothing.
    Index needed() const {
        Index count = length;
        while (count > 0 && targets[count - 1] == kUnscored) --count;
        return count;
    }
};

class Rows {
  public:
    explicit Rows(const Batch& batch) : group_(batch.numbers), end_(batch.numbers + batch.size) {
        skip_ended_groups();
    }

    bool any() const { return group_ != end_; }

    Row next() {
        const Index rows = group_[0], length = group_[1], *offsets = group_ + 2;
        const Index* tokens = offsets + rows + row_ * length;
        const Row row{tokens, tokens + rows * length, length, offsets[row_]};
        ++row_;
        skip_ended_groups();
        return row;
    }

  private:
    void skip_ended_groups() {
        for (; any() && row_ == group_[0]; row_ = 0) group_ += 2 + group_[0] * (1 + 2 * group_[1]);
    }

    const Index *group_, *end_;
    Index row_ = 0;
};

inline Extent measure(const Batch& batch) {
    constexpr Index kFarthest = Index{1} << 62;  // so that adding a length cannot overflow
    Extent extent{};
    for (Rows rows(batch); rows.any();) {
        const Row row = rows.next();
        for (Index i = 0; i < row.length; ++i) {
            const bool read = row.targets[i] != kUnscored;
            const Index target = read ? row.targets[i] : 0;
            extent.lowest_id = std::min(extent.lowest_id, std::min(row.tokens[i], target));
            extent.highest_id = std::max(extent.highest_id, std::max(row.tokens[i], target));
            extent.reads += read;
        }
        extent.lowest_offset = std::min(extent.lowest_offset, row.offset);
        extent.positions = std::max(extent.positions, std::min(row.offset, kFarthest) + row.length);
        extent.longest = std::max(extent.longest, row.length);
        extent.tokens += row.needed();
    }
    return extent;
}

// Some tokens of a chunk, row after row.
struct Places {
    Index count = 0;
    int* columns;     // for each token, how many come before it in its row
    int* row_starts;  // for each row and one more, the first of its tokens

    Places(Arena& arena, Index capacity)
        : columns(arena.take<int>(capacity)), row_starts(arena.take<int>(capacity + 1)) {}
};

struct Chunk {
    Index rows = 0;
    Places all, read;
    int *tokens, *positions;   // for each of all
    int *targets, *read_from;  // for each that is read: its target, and its place among all

    static Index capacity(Index longest) { return kChunkTokens + longest; }

    // Chunks of about one size, since a small last one would leave lanes empty.
    static Index even_size(Index tokens) {
        const Index chunks = round_up(tokens, kChunkTokens) / kChunkTokens;
        return chunks ? round_up(tokens, chunks) / chunks : 1;
    }

    Chunk(Arena& arena, Index capacity)
        : all(arena, capacity),
          read(arena, capacity),
          tokens(arena.take<int>(capacity)),
          positions(arena.take<int>(capacity)),
          targets(arena.take<int>(capacity)),
          read_from(arena.take<int>(capacity)) {}

    // Takes rows until it has `size` tokens. False if there were none left.
    bool refill(Rows& source, Index size) {
        rows = all.count = read.count = all.row_starts[0] = read.row_starts[0] = 0;
        while (source.any() && all.count < size) append(source.next());
        return rows > 0;
    }

  private:
    void append(const Row& row) {
        const Index length = row.needed();
        if (length == 0) return;
        for (Index column = 0; column < length; ++column, ++all.count) {
            all.columns[all.count] = column;
            tokens[all.count] = row.tokens[column];
            positions[all.count] = row.offset + column;
            if (row.targets[column] == kUnscored) continue;
            read.columns[read.count] = column;
            read_from[read.count] = all.count;
            targets[read.count++] = row.targets[column];
        }
        ++rows;
        all.row_starts[rows] = all.count;
        read.row_starts[rows] = read.count;
    }
};
