// A host BLAS's threads spin for a while after its call, and meanwhile hold up the device's brief
// calls. A trial of a few calls then finds the device slow, however fast it would be if kept on.
#pragma once

#include <algorithm>
#include <cmath>

#include "plan/cost.hpp"
#include "plan/device_account.hpp"
#include "plan/spinning.hpp"

namespace outboard {

// For all kinds of call together, since one that is left on the host keeps the threads spinning.
class LongTrials {
 public:
  // Whether the call goes to the device, for a trial that outlasts the spinning or so as not to
  // restart it soon after one. `measured` must rest on timings of both sides.
  bool takes(const Estimate& measured, const Estimate& model, DeviceAccount& account) {
    if (measured.device > DeviceAccount::brief_seconds) return false;
    const bool promising = clear_gain * model.device < measured.host;
    if (promising && age_ >= trial_seconds && measured.device >= measured.host) {
      const double risk = std::max(1 - measured.host / measured.device, least_risk);
      if (account.stake(risk * trial_seconds)) age_ = 0;
    }
    // A host that is far quicker by its model may only have been busy, so it waits less.
    const double quiet = quiet_seconds / (clear_gain * model.host < measured.device ? 5 : 1);
    const bool leads_clearly = clear_gain * measured.device < measured.host;
    if (!(promising && age_ < trial_seconds) && !(leads_clearly && age_ < quiet)) return false;
    age_ += measured.device;
    return true;
  }

 private:
  static constexpr double trial_seconds = spinning_seconds;
  // A trial of the host may make another long one necessary, so it waits for fifty times that.
  static constexpr double quiet_seconds = 50 * trial_seconds;
  static constexpr double clear_gain = 1.5;
  // Of a trial's time. The device's measured time is nearer to its best than to its mean.
  static constexpr double least_risk = 1.0 / 4;

  double age_ = HUGE_VAL;  // of the last trial, in the time of the calls taken since
};

}  // namespace outboard
