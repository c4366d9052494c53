// A level-3 call as smaller level-3 calls on blocks of its operands. The device's steps, the
// host's share and recovery after a fault are all made here.
#pragma once

#include <vector>

#include "call/call.hpp"

namespace outboard {

// A rectangle of a call's output.
struct Tile {
  Range rows;
  Range columns;

  bool empty() const { return rows.size() == 0 || columns.size() == 0; }
};

// With alpha = 0, the equivalent call of depth zero, which only scales the output and so cannot
// pick up NaN from A or B. Otherwise the call itself.
Call without_unused_operands(const Call& call);

// trmm and trsm work in place, so tiles along A's side, and the ranges of the inner sum, must be
// taken in one direction. True if that is from last to first.
bool runs_backward(const Call& call);

// Whether `depth`, a range of the inner sum, adds anything to `tile`. For a call with a side,
// `depth` must equal the tile's range on that side or lie clear of it.
bool contributes(const Call& call, const Tile& tile, Range depth);

// The calls that add `depth` to `tile`. The tile's `first` range applies beta. A tile of a rank
// update must be a square on the diagonal or lie clear of it.
std::vector<Call> terms(const Call& call, const Tile& tile, Range depth, bool first);

// The calls that compute all of `tile`, in order. In trmm and trsm, exactly the tiles that come
// before it must be finished. In a rank update the tile may be a trapezoid, as `Part` describes.
std::vector<Call> calls_for(const Call& call, const Tile& tile);

}  // namespace outboard
