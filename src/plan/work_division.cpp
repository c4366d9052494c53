#include "plan/work_division.hpp"

namespace outboard {

Quotas reconcile(const WorkDivision& division, Members available) {
  if (!division.binding) return {available, division.host};
  constexpr double negligible = 1e-9;
  Quotas quotas{.members = {}};
  Members automatic;
  double of_devices = 0;
  for (std::size_t index = 0; index < most_devices; ++index) {
    if (!available[index]) continue;
    automatic[index] = !division.devices[index];
    of_devices += quotas.fixed[index] = division.devices[index].value_or(0);
    quotas.members[index] = quotas.fixed[index] > 0;
  }
  const double of_host = division.host.value_or(0);
  const double rest = 1 - of_host - of_devices;
  const bool devices_take_rest = automatic.any() && rest > negligible;
  if (devices_take_rest) quotas.members |= automatic;
  if (quotas.members.none()) return {.members = {}, .host = 1};
  if (!division.host && of_devices == 0) return quotas;

  const double all_devices = of_devices + (devices_take_rest ? rest : 0);
  const double host = !division.host && !devices_take_rest && rest > negligible ? rest : of_host;
  quotas.host = host / (host + all_devices);
  for (double& share : quotas.fixed) share /= all_devices;
  quotas.overrides_cost = true;
  return quotas;
}

}  // namespace outboard
