// Decides where each call runs, runs it there, and learns from the time that it took.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/accelerator.hpp"
#include "plan/experience.hpp"
#include "report/ledger.hpp"

namespace outboard {

// Any number of threads may call it.
class Dispatcher {
 public:
  // `ledger` may be null.
  Dispatcher(const Settings& settings, Ledger* ledger);

  // Computes the call. If all of it stays on the host, `original` makes it as the program did.
  void run(const Call& call, const Library& library, const std::function<void()>& original);

  // Whether it is known that no call from now on can go to a device.
  bool idle() const { return idle_; }

  void before_fork();
  void after_fork(bool in_child);

 private:
  struct Decision {
    std::optional<Reason> stays{};
    Offloader* offloader = nullptr;
    double host_share = 0;
    std::optional<Estimate> model{};  // if the cost model was consulted
    double booked_seconds = 0;
  };

  Decision decide(const Call& call, const Library& library);
  Decision decide_by_cost(const Call& call, const Library& library);
  Decision weigh(const Call& call, const Library& library, const Accelerator::Status& device);
  bool try_host_rate(const Call& call, const Library& library);
  Decision unusable_device();
  void learn(const Call& call, const Library& library, const Decision& decision,
             const Outcome& outcome);

  const Settings settings_;
  Ledger* const ledger_;
  Accelerator accelerator_;
  std::atomic<bool> idle_;

  std::mutex mutex_;  // guards the rest, and is never held for long
  std::map<const Library*, Experience> experience_;
  double missed_savings_ = 0;  // seconds, while the device has not been started
  double backlog_ = 0;         // expected seconds of the calls that have been sent to it
};

}  // namespace outboard
