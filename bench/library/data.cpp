#include "data.hpp"

#include <cmath>
#include <cstdint>

#include "harness.hpp"

namespace bench {

void fill_randomly(std::span<double> values) {
  // Knuth's linear congruence: the standard generators would take seconds over gigabytes.
  static std::uint64_t state = 1;
  for (double& value : values) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    value = static_cast<double>(static_cast<std::int64_t>(state | 1U)) * 0x1p-63;
  }
}

std::vector<double> random_values(std::size_t count) {
  std::vector<double> values(count);
  fill_randomly(values);
  return values;
}

void compare_results(const std::string& work, std::span<const double> ours,
                     std::span<const double> theirs) {
  double difference = 0;
  double size = 0;
  for (std::size_t index = 0; index < theirs.size(); ++index) {
    difference += (ours[index] - theirs[index]) * (ours[index] - theirs[index]);
    size += theirs[index] * theirs[index];
  }
  const double error = std::sqrt(difference / size);
  if (error < 1e-12) return;
  complain(work + ": the result differs from the peer's by " + fixed(error, 13));
}

}  // namespace bench
