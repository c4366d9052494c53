// Decides where each call runs, runs it there, and learns from the time that it took.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/overseer.hpp"
#include "engine/team.hpp"
#include "plan/experience.hpp"
#include "plan/what_if.hpp"
#include "report/ledger.hpp"
#include "system/stopwatch.hpp"

namespace outboard {

// Where a call may run.
struct Venue {
  Members members = all_members;
  bool resident = false;  // the one member has an operand, so the call goes there whatever its cost
};

// Any number of threads may call it.
class Dispatcher {
 public:
  // `ledger` may be null. With a profile too, no device is used, and the ledger gets an estimate of
  // what the profile's would have saved.
  Dispatcher(const Settings& settings, Ledger* ledger, std::optional<Profile> profile = {});

  // Computes calls whose operands are all on the host. If all stay there, `original` makes them as
  // the program did. False if the overseer has refused that.
  bool run(const Batch& batch, const Library& library, const std::function<void()>& original,
           Members members = all_members);

  struct Weighed {
    Job job;
    Estimate model;
    double missed_savings;
    double offloaded_seconds = 0;  // modelled, with any share of the host's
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
    bool refused = false;  // the overseer does not let the host make the call

    // Why the host is to make the call, unless the device has.
    std::optional<Reason> kept() const { return decision.stays ? decision.stays : outcome.setback; }
  };

  // Makes the call if the device should and can. Otherwise the caller makes it, before `finish`.
  // It takes a LapackCall, a VectorCall, or a Call that has a resident operand.
  template <typename AnyCall>
  Attempt attempt(const AnyCall& call, const Library& library, const Venue& venue = {});
  // Counts the call and learns from it. It may be left out, as when the host's error handler jumps.
  void finish(Attempt& attempt);

  // Counts a call that was never weighed.
  void count(Function function, Reason reason, std::chrono::nanoseconds time = {});

  // Whether it is known that no call can go to a device, until a setting changes.
  bool idle() const { return no_device_ || offload_ == Offload::never; }

  Team& team() { return team_; }
  Offload offload() const { return offload_; }
  void set_offload(Offload offload) { offload_ = offload; }
  // Of the host if there is no `device`. Nothing means automatic.
  std::optional<double> share(std::optional<std::size_t> device);
  void set_share(std::optional<std::size_t> device, std::optional<double> share);
  bool overseen() const { return overseer_ != nullptr; }
  void set_overseer(Overseer* overseer) { overseer_ = overseer; }

  void before_fork();
  void after_fork(bool in_child);

 private:
  using JobWithin = std::function<std::optional<Job>(std::int64_t memory)>;

  template <typename AnyCall>
  std::optional<Reason> plain_reason_to_stay(const AnyCall& call, bool resident);
  template <typename AnyCall>
  Decision decide(const AnyCall& call, const Library& library, const Venue& venue, Quotas& quotas);
  template <typename AnyCall>
  Decision weigh_what_if(const AnyCall& call);
  Decision decide_by_cost(Function function, const JobWithin& job_within, const Library& library,
                          const Quotas& quotas);
  Decision weigh(const Job& job, const Library& library, const Accelerator::Status& device,
                 bool may_share);
  double start_seconds(Function function, const Accelerator::Status& device);
  bool try_host_rate(const Job& job, const Library& library);
  Decision unusable_device(bool lapack, Members members);
  bool refuses(const Attempt& attempt);
  void release_booking(const Decision& decision);
  void learn(const Attempt& attempt);
  void record(const Attempt& attempt);

  Ledger* const ledger_;
  Team team_;
  std::atomic<Offload> offload_;
  std::atomic<bool> no_device_ = false;
  std::atomic<Overseer*> overseer_ = nullptr;

  std::mutex mutex_;  // guards the rest, and is never held for long
  std::map<const Library*, Experience> experience_;
  WorkDivision division_;
  Starts starts_;
  std::optional<WhatIf> what_if_;
  double backlog_ = 0;  // expected seconds of the calls that have been sent to it
};

}  // namespace outboard
