#include "plan/balance.hpp"

#include <algorithm>
#include <numeric>

namespace outboard {

std::vector<double> Balance::shares(const Job::Kind& kind, std::span<const double> alone) const {
  std::vector<double> rates;
  for (const double seconds : alone) {
    const auto seen = factors_.find({kind, rates.size()});
    rates.push_back(1 / (seconds * (seen == factors_.end() ? 1 : seen->second.value())));
  }
  const auto fastest = std::max_element(rates.begin(), rates.end());
  const bool brief = 1 / *fastest < shortest_shared_seconds;
  for (double& rate : rates) {
    if (&rate != &*fastest && (brief || rate < least_useful_share * *fastest)) rate = 0;
  }
  const double sum = std::accumulate(rates.begin(), rates.end(), 0.0);
  for (double& rate : rates) rate /= sum;
  return rates;
}

}  // namespace outboard
