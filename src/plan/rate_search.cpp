#include "plan/rate_search.hpp"

#include <algorithm>
#include <optional>

namespace outboard {
namespace {

constexpr std::int64_t first_trial_order = 32;
constexpr std::int64_t last_trial_order = 2048;
constexpr double past_latency_seconds = 0.4e-3;

// Halving the order leaves an eighth of the work. A wait that holds up both products makes their
// times closer than that, and one that holds up only the larger sets them further apart.
bool grew_with_the_work(double at_half_order, double seconds) {
  return seconds > 4 * at_half_order && seconds < 16 * at_half_order;
}

}  // namespace

double search_rate(const std::function<TimedProduct(std::int64_t order)>& time_product) {
  double best = 0;
  const auto trial = [&](std::int64_t order) {
    const auto [flops, seconds] = time_product(order);
    best = std::max(best, flops / seconds);
    return seconds;
  };
  std::optional<double> at_half_order;
  for (std::int64_t order = first_trial_order;;) {
    const double seconds = trial(order);
    if (seconds > longest_wait || order == last_trial_order) return best;
    const bool past_latency = seconds > past_latency_seconds;
    if (past_latency) {
      if (!at_half_order) at_half_order = trial(order / 2);
      if (grew_with_the_work(*at_half_order, seconds)) return best;
    }
    const bool doubles = past_latency || 4 * order > last_trial_order;
    at_half_order = doubles ? std::optional(seconds) : std::nullopt;
    order *= doubles ? 2 : 4;
  }
}

}  // namespace outboard
