// Some columns of a matrix, in any order and with repeats, copied a vector at a time.
#pragma once

#include "matrix.h"

class Selection {
  public:
    Index count = 0;

    Selection(Arena& arena, Index capacity) : runs_(arena.take<Run>(capacity)), end_(runs_) {}

    void clear() {
        count = 0;
        end_ = runs_;
    }

    void append(int column) {
        if (count > 0 && end_[-1].length < kLanes && end_[-1].from + end_[-1].length == column) {
            ++end_[-1].length;
        } else {
            *end_++ = {column, int(count), 1};
        }
        ++count;
    }

    // The spare lanes of each run are replaced by the next.
    void gather(Matrix whole, Matrix selected) const {
        for (const Run* next = runs_; next != end_; ++next) {
            const Run run = *next;
            for (Index row = 0; row < whole.rows; ++row)
                store(selected[row] + run.to, load(whole[row] + run.from));
        }
        selected.clear_from(count);
    }

    // The backward pass of `gather`.
    void add_back(Matrix selected, Matrix whole) const {
        for (const Run* next = runs_; next != end_; ++next) {
            const Run run = *next;
            const IntVector inside = lane_numbers() < run.length;
            for (Index row = 0; row < whole.rows; ++row) {
                const Vector added = inside ? load(selected[row] + run.to) : Vector{};
                store(whole[row] + run.from, load(whole[row] + run.from) + added);
            }
        }
    }

  private:
    struct Run {
        int from, to, length;
    };

    Run *runs_, *end_;
};
