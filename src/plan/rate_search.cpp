#include "plan/rate_search.hpp"

#include <algorithm>

namespace outboard {
namespace {

constexpr std::int64_t first_trial_order = 32;
constexpr std::int64_t last_trial_order = 2048;

// Aims just past the longest wait, so that a slow device is measured quickly too.
std::int64_t next_trial_order(std::int64_t order, double seconds) {
  const double growth = std::clamp(std::cbrt(1.5 * longest_wait / seconds), 1.5, 4.0);
  const double multiple = std::round(growth * static_cast<double>(order) / first_trial_order);
  return std::min(static_cast<std::int64_t>(multiple) * first_trial_order, last_trial_order);
}

}  // namespace

// That a time has grown with the work proves nothing: a shared GPU's waits come in lengths such as
// 0.25 and 2.3 ms, which look just like a doubling of the order.
double search_rate(const std::function<TimedProduct(std::int64_t order)>& time_product) {
  double best = 0;
  for (std::int64_t order = first_trial_order;;) {
    const auto [flops, seconds] = time_product(order);
    best = std::max(best, flops / seconds);
    if (seconds > longest_wait || order == last_trial_order) return best;
    order = next_trial_order(order, seconds);
  }
}

}  // namespace outboard
