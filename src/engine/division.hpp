// Runs a level-3 call on some devices and the host at once.
#pragma once

#include <span>
#include <vector>

#include "engine/offloader.hpp"

namespace outboard {

// One device's part of a call.
struct Portion {
  Offloader* offloader;
  double share = 1;  // of what the host leaves
  // The rest is filled in.
  double flops = 0;
  Outcome outcome{};
};

// `library` computes the host's share, and whatever a device leaves undone. But if one device was
// to do it all and the output is untouched, the call is still to be made.
Outcome run_divided(const Call& call, std::span<Portion> portions, const Library& library,
                    double host_share);

inline Outcome run_divided(const Call& call, Offloader& offloader, const Library& library = {},
                           double host_share = 0) {
  Portion all{&offloader};
  return run_divided(call, {&all, 1}, library, host_share);
}

}  // namespace outboard
