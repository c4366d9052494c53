// Decides where each call runs, runs it there, and learns from the time that it took.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "engine/accelerator.hpp"
#include "plan/experience.hpp"
#include "report/ledger.hpp"
#include "system/stopwatch.hpp"

namespace outboard {

// Any number of threads may call it.
class Dispatcher {
 public:
  // `ledger` may be null.
  Dispatcher(const Settings& settings, Ledger* ledger);

  // Computes the call. If all of it stays on the host, `original` makes it as the program did.
  void run(const Call& call, const Library& library, const std::function<void()>& original);

  // True if the device made the call. Otherwise `original` makes it, and is told why; without one,
  // the call is left to the caller and is not counted.
  bool run(const LapackCall& call, const Library& library,
           const std::function<void(Reason)>& original);

  // Whether it is known that no call from now on can go to a device.
  bool idle() const { return idle_; }

  void before_fork();
  void after_fork(bool in_child);

 private:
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

  // One that the device gave back.
  struct Attempt {
    Function function;
    Decision decision;
    Reason setback;
    Traffic traffic;
    double seconds;
  };

  using DemandWithin = std::function<std::optional<Demand>(std::int64_t memory)>;

  template <typename AnyCall>
  Decision decide(const AnyCall& call, const Library& library);
  Decision decide_by_cost(const Job& job, const Library& library,
                          const DemandWithin& demand_within);
  Decision weigh(const Job& job, const Demand& demand, const Library& library,
                 const Accelerator::Status& device);
  // What is still to be loaded before the device can make this call.
  double start_seconds(Function function, const Accelerator::Status& device) const;
  bool try_host_rate(const Job& job, const Library& library);
  Decision unusable_device();
  void release_booking(const Decision& decision);
  void learn(const Library& library, const Decision& decision, const Outcome& outcome);
  void record(Function function, const Decision& decision, const Outcome& outcome,
              const Stopwatch& watch);

  const Settings settings_;
  Ledger* const ledger_;
  Accelerator accelerator_;
  std::atomic<bool> idle_;

  std::mutex mutex_;  // guards the rest, and is never held for long
  std::map<const Library*, Experience> experience_;
  double missed_savings_ = 0;  // seconds, for want of a start, since the last one
  std::set<std::pair<Method, Precision>> used_methods_;
  double backlog_ = 0;  // expected seconds of the calls that have been sent to it
};

}  // namespace outboard
