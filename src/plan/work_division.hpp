// The shares of each call that the user has asked for, and what comes of them.
#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "settings/device_choice.hpp"

namespace outboard {

// Some of the process's devices, by their positions.
using Members = std::bitset<most_devices>;
inline constexpr Members all_members{~0ULL};

// A share that is missing is automatic.
struct WorkDivision {
  std::optional<double> host{};
  std::array<std::optional<double>, most_devices> devices{};
  // The program itself has set a share. --host-share only divides what the cost model offloads.
  bool binding = false;
};

struct Quotas {
  Members members = all_members;  // that take part
  std::optional<double> host{};
  // Of what the host leaves. Members for which this is zero divide the rest by their rates.
  std::array<double, most_devices> fixed{};
  bool overrides_cost = false;
};

// Automatic parties take what the others leave, devices before the host. Shares that cannot add up
// to 1 are scaled.
Quotas reconcile(const WorkDivision& division, Members available);

}  // namespace outboard
