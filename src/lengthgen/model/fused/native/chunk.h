// Cuts a batch into chunks of whole rows, whose activations stay in the cache.
//
// Attention is causal, so rows that start alike have the same activations until they differ. A
// chunk holds such tokens once, and their gradients add up.
#pragma once

#include "batch.h"
#include "selection.h"

constexpr Index kChunkTokens = 448;

// The rows that have something to read, each up to its last read token.
class RowQueue {
  public:
    // Sorting brings together the rows that start alike.
    RowQueue(const Batch& batch, bool sorted) : source_(batch), sorted_(sorted) {}

    const Row* next() {
        if (next_ == count_) refill();
        return next_ < count_ ? &rows_[next_++] : nullptr;
    }

  private:
    void refill() {
        for (next_ = count_ = 0; count_ < kCapacity && source_.any();) {
            Row row = source_.next();
            row.length = row.needed();
            if (row.length > 0) rows_[count_++] = row;
        }
        if (sorted_) std::sort(rows_, rows_ + count_, precedes);
    }

    static bool precedes(const Row& a, const Row& b) {
        const auto [in_a, in_b] =
            std::mismatch(a.tokens, a.tokens + a.length, b.tokens, b.tokens + b.length);
        const bool a_ended = in_a == a.tokens + a.length, b_ended = in_b == b.tokens + b.length;
        if (a_ended && b_ended) return a.tokens < b.tokens;
        return a_ended || (!b_ended && *in_a < *in_b);
    }

    static constexpr Index kCapacity = 256;

    Rows source_;
    bool sorted_;
    Row rows_[kCapacity];
    Index next_ = 0, count_ = 0;
};

// Some tokens of a chunk, row after row.
struct Places {
    Index count = 0;
    int* columns;     // for each token, how many come before it in its row
    int* row_starts;  // for each row and one more, the first of its tokens

    Places(Arena& arena, Index capacity)
        : columns(arena.take<int>(capacity + kLanes)), row_starts(arena.take<int>(capacity + 1)) {}
};

class Chunk {
  public:
    Index rows = 0;
    Places distinct;  // the tokens that the row before does not have too
    int *tokens, *positions;
    Places read;
    int* targets;
    Selection read_tokens;  // of the distinct ones
    Selection whole_rows;   // likewise: every row from its start, which attention needs as keys
    int* whole_row_starts;

    static Index capacity(Index longest) { return kChunkTokens + longest; }

    // Chunks of about one size, since a small last one would leave lanes empty.
    static Index even_size(Index tokens) {
        const Index chunks = round_up(tokens, kChunkTokens) / kChunkTokens;
        return chunks ? round_up(tokens, chunks) / chunks : 1;
    }

    Chunk(Arena& arena, const Model& model, Index capacity)
        : distinct(arena, capacity),
          tokens(arena.take<int>(capacity)),
          positions(arena.take<int>(capacity)),
          read(arena, capacity),
          targets(arena.take<int>(capacity)),
          read_tokens(arena, capacity),
          whole_rows(arena, capacity),
          whole_row_starts(arena.take<int>(capacity)),
          latest_(arena.take<int>(capacity)),
          offsets_matter_(model.positions.table.values != nullptr) {}

    bool shares_tokens() const { return distinct.count < whole_rows.count; }

    // Takes rows until they have `size` tokens. False if there were none left.
    bool refill(RowQueue& queue, Index size) {
        rows = distinct.count = read.count = latest_length_ = 0;
        distinct.row_starts[0] = read.row_starts[0] = 0;
        read_tokens.clear();
        whole_rows.clear();
        while (whole_rows.count < size) {
            const Row* row = queue.next();
            if (!row) break;
            append(*row);
        }
        return rows > 0;
    }

  private:
    Index shared_length(const Row& row) const {
        const Index most = std::min(row.length, latest_length_);
        if (most == 0) return 0;
        if (offsets_matter_ && row.offset + row.place(0) != positions[latest_[0]]) return 0;
        Index length = 0;
        while (length < most && row.tokens[length] == tokens[latest_[length]]) ++length;
        return length;
    }

    void append(const Row& row) {
        for (Index column = shared_length(row); column < row.length; ++column) {
            const Index at = latest_[column] = distinct.count++;
            distinct.columns[at] = column;
            tokens[at] = row.tokens[column];
            positions[at] = row.offset + row.place(column);
        }
        latest_length_ = row.length;
        whole_row_starts[rows] = whole_rows.count;
        for (Index column = 0; column < row.length; ++column) {
            whole_rows.append(latest_[column]);
            if (row.targets[column] == kUnscored) continue;
            read_tokens.append(latest_[column]);
            read.columns[read.count] = column;
            targets[read.count++] = row.targets[column];
        }
        ++rows;
        distinct.row_starts[rows] = distinct.count;
        read.row_starts[rows] = read.count;
    }

    int* latest_;  // for each column of the latest row, its distinct token
    Index latest_length_ = 0;
    bool offsets_matter_;
};
