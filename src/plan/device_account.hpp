// What the device has gained or lost on brief calls. Its measured time follows its best calls, so
// only their sum shows a device that is held up in some of them.
#pragma once

#include <algorithm>

#include "plan/spinning.hpp"

namespace outboard {

// For one kind of call.
class DeviceAccount {
 public:
  static constexpr double brief_seconds = 40e-3;

  // The calls then stay on the host until the debt is paid.
  bool overdrawn() const { return overdrawn_; }

  // Pays for a trial that may lose this much, if there is enough.
  bool stake(double seconds) {
    if (balance_ < seconds) return false;
    balance_ -= seconds;
    fraction_ = later_fraction;
    return true;
  }

  void note_host(double seconds) { add(seconds * fraction_); }

  // One interrupted call must not use up the whole limit.
  void note_device(double seconds, double host_seconds) {
    add(std::max(host_seconds - seconds, -brief_seconds));
  }

 private:
  void add(double seconds) {
    balance_ = std::min(balance_ + seconds, limit_seconds);
    overdrawn_ = balance_ < (overdrawn_ ? 0 : -limit_seconds);
    if (overdrawn_) fraction_ = later_fraction;
  }

  // Either way. It is more than one spell of the host's spinning can cost.
  static constexpr double limit_seconds = spinning_seconds;
  // The device may lose these parts of the time that the calls take on the host.
  static constexpr double first_fraction = 1.0 / 10;
  static constexpr double later_fraction = 1.0 / 25;

  double balance_ = 0;
  double fraction_ = first_fraction;
  bool overdrawn_ = false;
};

}  // namespace outboard
