// The order in which the device works through a call.
#pragma once

#include <vector>

#include "call/split.hpp"
#include "plan/tiling.hpp"

namespace outboard {

// One call for the device, still in terms of host memory.
struct Term {
  Call call;
  Tile tile;
  bool last = false;  // the tile is finished after it
  // Terms of one chain must run in order. Those of different chains share no block that is written.
  std::int64_t chain = 0;
};

// All the terms of a band from `divide`. The tiles of trmm and trsm finish in the order that lets
// the host take over after any of them.
std::vector<Term> order_terms(const Call& call, const Tiling& tiling, const Tile& band);

}  // namespace outboard
