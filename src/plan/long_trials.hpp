// A host BLAS's threads spin for a while after its call, and meanwhile hold up the device's brief
// calls. A trial of a few calls then finds the device slow, however fast it would be if kept on.
#pragma once

#include <algorithm>

namespace outboard {

// For one kind of call.
class LongTrials {
 public:
  // Whether the call belongs to a trial of the device that outlasts the spinning. `host` and
  // `device` are the times as measured.
  bool is_due(double host, double device, double modelled_device) {
    host_ = host;
    if (seconds_left_ > 0) return true;
    if (device < host || device > brief_seconds || promising_gain * modelled_device > host)
      return false;
    if (credit_ < trial_seconds * std::max(1 - host / device, least_risk)) return false;
    seconds_left_ = trial_seconds;
    return made_ = true;
  }

  bool made() const { return made_; }

  void note_host(double seconds) { earn(seconds * (made_ ? later_fraction : first_fraction)); }

  // A trial pays for what it loses, and what the device gains afterwards pays for another.
  void note_device(double seconds) {
    if (seconds_left_ > 0 || (made_ && seconds < host_)) earn(host_ - seconds);
    seconds_left_ -= seconds;
  }

 private:
  void earn(double seconds) { credit_ = std::min(credit_ + seconds, trial_seconds); }

  // OpenBLAS spins for 2^28 cycles, which is 0.13 s at 2 GHz.
  static constexpr double trial_seconds = 0.16;
  // Four longer calls, as in an ordinary trial, outlast that anyway.
  static constexpr double brief_seconds = trial_seconds / 4;
  static constexpr double promising_gain = 1.5;
  // Of a trial's time. The device's measured time is nearer to its best than to its mean.
  static constexpr double least_risk = 1.0 / 4;
  // Trials may lose these parts of the time that the calls take on the host.
  static constexpr double first_fraction = 1.0 / 10;
  static constexpr double later_fraction = 1.0 / 50;

  double credit_ = 0;
  double seconds_left_ = 0;
  double host_ = 0;
  bool made_ = false;
};

}  // namespace outboard
