// Reads the rows of a batch.
#pragma once

#include <algorithm>

#include "interface.h"

struct Row {
    const Index *tokens, *targets, *places;
    Index length, offset;

    Index place(Index column) const { return places ? places[column] : column; }
    Index last_place() const {
        return places && length ? *std::max_element(places, places + length) : length - 1;
    }

    // Attention is causal, so what follows the last read token changes nothing.
    Index needed() const {
        Index count = length;
        while (count > 0 && targets[count - 1] == kUnscored) --count;
        return count;
    }
};

class Rows {
  public:
    explicit Rows(const Batch& batch)
        : group_(batch.numbers), end_(batch.numbers + batch.size), has_places_(batch.has_places) {
        skip_ended_groups();
    }

    bool any() const { return group_ != end_; }

    Row next() {
        const Index rows = group_[0], length = group_[1], *offsets = group_ + 2;
        const Index* tokens = offsets + rows + row_ * length;
        const Index* places = has_places_ ? tokens + 2 * rows * length : nullptr;
        const Row row{tokens, tokens + rows * length, places, length, offsets[row_]};
        ++row_;
        skip_ended_groups();
        return row;
    }

  private:
    void skip_ended_groups() {
        for (; any() && row_ == group_[0]; row_ = 0)
            group_ += 2 + group_[0] * (1 + (2 + has_places_) * group_[1]);
    }

    const Index *group_, *end_;
    Index has_places_, row_ = 0;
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
        extent.positions =
            std::max(extent.positions, std::min(row.offset, kFarthest) + row.last_place() + 1);
        extent.longest = std::max(extent.longest, row.length);
        extent.tokens += row.needed();
    }
    return extent;
}
