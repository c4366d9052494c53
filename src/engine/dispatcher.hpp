// Decides where each call runs, runs it there, and learns from the time that it took.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/team.hpp"
#include "plan/experience.hpp"
#include "plan/what_if.hpp"
#include "report/ledger.hpp"
#include "system/stopwatch.hpp"

namespace outboard {

// Any number of threads may call it.
class Dispatcher {
 public:
  // `ledger` may be null. With a profile too, no device is used, and the ledger gets an estimate of
  // what the profile's would have saved.
  Dispatcher(const Settings& settings, Ledger* ledger, std::optional<Profile> profile = {});

  // Computes the calls. If all stay on the host, `original` makes them as the program did.
  void run(const Batch& batch, const Library& library, const std::function<void()>& original);

  struct Weighed {
    Job job;
    Estimate model;
    double missed_savings;
  };
  struct Decision {
    std::optional<Reason> stays{};
    Offloader* offloader = nullptr;
    double host_share = 0;
    std::optional<Weighed> weighed{};  // if the cost model was consulted
    double booked_seconds = 0;
  };
  struct Attempt {
    Function function;
    const Library* library;
    Stopwatch watch{};
    Decision decision{};
    Outcome outcome{};
    double seconds_before_host = 0;

    // Why the host is to make the call, unless the device has.
    std::optional<Reason> kept() const { return decision.stays ? decision.stays : outcome.setback; }
  };

  // Makes the call if the device should and can. Otherwise the caller makes it, before `finish`.
  Attempt attempt(const LapackCall& call, const Library& library);
  // Counts the call and learns from it. It may be left out, as when the host's error handler jumps.
  void finish(Attempt& attempt);

  // Whether it is known that no call from now on can go to a device.
  bool idle() const { return idle_; }

  void before_fork();
  void after_fork(bool in_child);

 private:
  using JobWithin = std::function<std::optional<Job>(std::int64_t memory)>;

  template <typename AnyCall>
  Decision decide(const AnyCall& call, const Library& library);
  Decision decide_by_cost(Function function, const JobWithin& job_within, const Library& library);
  Decision weigh(const Job& job, const Library& library, const Accelerator::Status& device);
  double start_seconds(Function function, const Accelerator::Status& device);
  bool try_host_rate(const Job& job, const Library& library);
  Decision unusable_device(bool lapack);
  void release_booking(const Decision& decision);
  void learn(const Attempt& attempt);
  void record(const Attempt& attempt);

  const Settings settings_;
  Ledger* const ledger_;
  Team team_;
  std::atomic<bool> idle_;

  std::mutex mutex_;  // guards the rest, and is never held for long
  std::map<const Library*, Experience> experience_;
  Starts starts_;
  std::optional<WhatIf> what_if_;
  double backlog_ = 0;  // expected seconds of the calls that have been sent to it
};

}  // namespace outboard
