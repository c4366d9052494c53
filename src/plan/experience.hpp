// What the calls so far have shown about one host library, and about the device on the same calls.
#pragma once

#include <cstdint>
#include <map>

#include "plan/cost.hpp"
#include "plan/device_account.hpp"
#include "plan/long_trials.hpp"
#include "plan/smoothed.hpp"
#include "plan/stalls.hpp"
#include "plan/trials.hpp"

namespace outboard {

class Experience {
 public:
  static constexpr std::int64_t smallest_trial = 128;

  // The best rate seen, which flatters the host on awkward shapes and so errs towards leaving
  // calls where they are. A pessimistic guess if none has been seen.
  double host_flops(Precision precision) const;

  // The order of a trial product that would tell more about the host's rate, at a cost that is
  // small beside this call. Zero if there is none.
  std::int64_t useful_trial(const Job& job) const;
  bool knows_host(const Job& job) const;
  void note_host_rate(Precision precision, double flops, double seconds);

  // `model` with the errors seen on similar calls taken out.
  Estimate corrected(const Job& job, const Estimate& model) const;

  // Whether to use the device. Now and then it takes the side that has lost in measurements only,
  // so that one slow call does not decide for good, or by a small margin in the model only. A
  // device is not tried in that way unless it is ready.
  bool choose_device(const Job& job, const Estimate& model, bool device_ready = true);

  // The host's share of a call that goes to the device: none if sharing has not paid before,
  // except in trials that grow further apart.
  double choose_share(const Job& job, const Estimate& model) const;

  // The time of the call with that share, if that clearly beats the host. So a device that is no
  // faster than the host may still be worth using.
  std::optional<double> seconds_if_sharing_pays(const Job& job, const Estimate& model) const;

  // The whole call took `seconds` on the host.
  void note_host(const Job& job, double seconds);
  // The device took `seconds` for its part of the call, and the host `host_seconds` for its share.
  void note_device(const Job& job, const Estimate& model, double seconds, double host_share = 0,
                   double host_seconds = 0);

 private:
  struct Similar {
    Smoothed host_seconds_per_flop;
    DeviceFactor device_factor;
    int futile_shares = 0;                 // in a row
    std::int64_t calls_without_share = 0;  // in a row too
    Stalls stalls;
    Trials trials;
    DeviceAccount account;
  };
  void note_host_part(const Job& job, double fraction, double seconds);

  std::map<Job::Kind, Similar> similar_;
  LongTrials long_trials_;
  FlopRates best_;
  FlopRates largest_;  // flops of the largest call timed
  FlopRates longest_;  // its seconds
};

}  // namespace outboard
