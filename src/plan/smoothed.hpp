// Measured quantities that interference can only raise.
#pragma once

#include <algorithm>

namespace outboard {

// The first calls of a kind may wait for pages or for sleeping threads.
inline constexpr int telling_samples = 3;

// The least of the first few samples. After them it falls at once, and rises by a quarter at
// most, so that one interrupted call does not send the next fifty to the slower side.
struct Smoothed {
  double value = 0;
  int samples = 0;

  void add(double sample) {
    const double earlier = samples < telling_samples ? value : 1.25 * value;
    value = samples++ == 0 ? sample : std::min(sample, earlier);
  }
};

// A device's measured time over its modelled time.
class DeviceFactor {
 public:
  int samples() const { return factor_.samples; }
  double value() const { return samples() > 0 ? factor_.value : 1; }

  void add(double factor) {
    // The first call of a kind may have had to load kernels or grow the workspace.
    if (warm_ || factor < 1) factor_.add(factor);
    warm_ = true;
  }

 private:
  Smoothed factor_;
  bool warm_ = false;
};

}  // namespace outboard
