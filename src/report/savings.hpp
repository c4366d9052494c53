// What the device of a --what-if profile would have saved. It is part of the ledger, so any number
// of processes may add to it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "system/stopwatch.hpp"

namespace outboard {

class Savings {
 public:
  // Of a call that this thread has just finished.
  void count(double host_seconds, double device_seconds);
  void add(const Savings& other);

  // In seconds, up to now.
  struct Projection {
    std::int64_t calls = 0;
    double on_host = 0;  // those calls
    double on_device = 0;
    double measured = 0;  // the whole program
    double saved = 0;
    double estimated = 0;
  };
  Projection project() const;

 private:
  using Counter = std::atomic<std::int64_t>;
  // A thread. Times are in nanoseconds, of the clock that all processes share.
  struct Caller {
    Counter calls = 0;
    Counter on_host = 0;
    Counter on_device = 0;
    Counter first = INT64_MAX;
    Counter last = 0;
    // Whether a call of its own ever ran during another's. If not, it took turns or waited.
    std::atomic<bool> in_company = false;

    void add(std::int64_t more_calls, std::int64_t host, std::int64_t device, std::int64_t begin,
             std::int64_t end);
    // How much of this time lies between its first call and its last.
    std::int64_t overlap(std::int64_t begin, std::int64_t end) const;
  };

  // How many worked side by side with it on average, itself included.
  double company_of(const Caller& caller) const;

  Stopwatch since_start_;
  std::array<Caller, 251> callers_{};  // by thread ID; a few may share one
};

}  // namespace outboard
