// The parts of a device that are loaded on first use, and whether the next is worth its time.
#pragma once

#include <set>

#include "call/lapack_call.hpp"
#include "plan/rates.hpp"

namespace outboard {

struct Starts {
  bool device = false;
  bool solver = false;
  std::set<std::pair<Method, Precision>> methods{};
  double missed_savings = 0;  // seconds, for want of a start, since the last one

  // What is still to be loaded before the device can make this call.
  double seconds_before(Function function, const DeviceRates& rates,
                        const SolverForecast& forecast) const {
    const double own = device ? 0 : rates.start_seconds;
    if (!is_lapack(function.routine)) return own;
    const bool used = methods.contains({method_of(function.routine), function.precision});
    return own + (solver ? 0 : forecast.start_seconds) + (used ? 0 : forecast.first_use_seconds);
  }

  void note_use(Function function) {
    device = true;
    if (!is_lapack(function.routine)) return;
    solver = true;
    methods.emplace(method_of(function.routine), function.precision);
  }
};

}  // namespace outboard
