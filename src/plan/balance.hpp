// How several devices divide a level-3 call, so that they finish together.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "plan/cost.hpp"
#include "plan/smoothed.hpp"

namespace outboard {

class Balance {
 public:
  // `alone` has each device's modelled time for the whole call: infinity if it cannot take part,
  // but not for all. The shares add up to 1.
  std::vector<double> shares(const Job::Kind& kind, std::span<const double> alone) const;

  // The device took `seconds` for a part that the model put at `modelled`.
  void note(const Job::Kind& kind, std::size_t device, double modelled, double seconds) {
    factors_[{kind, device}].add(seconds / modelled);
  }

 private:
  std::map<std::pair<Job::Kind, std::size_t>, DeviceFactor> factors_;
};

}  // namespace outboard
