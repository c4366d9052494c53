// How far a trial product must grow before its time shows a device's rate of arithmetic.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>

namespace outboard {

// A shorter time may be no more than a wait for a busy device or core.
inline constexpr double longest_wait = 16e-3;

// The default stands for one that has no room.
struct TimedProduct {
  double flops = 0;
  double seconds = HUGE_VAL;
};

// The best rate of square products that are timed at growing orders; zero if none has room.
double search_rate(const std::function<TimedProduct(std::int64_t order)>& time_product);

}  // namespace outboard
