// When two threads of the host's BLAS wake on one core, each call waits out a time slice, until the
// kernel moves one. That makes a call of 20 microseconds take 4 ms, many times in a row.
#pragma once

namespace outboard {

// For one kind of call.
class Stalls {
 public:
  void note_host(double seconds) {
    last_ = seconds;
    if (seconds > shortest_seconds) total_ += seconds;
  }

  // Whether the host's last time looks like a stall, beside its model and the device's time.
  bool suspected(double modelled_host, double device) const {
    return last_ > modelled_host + shortest_seconds && last_ > 3 * device &&
           total_ < believed_seconds;
  }

 private:
  static constexpr double shortest_seconds = 2e-3;
  // A host that has been slow for this long is taken to be so.
  static constexpr double believed_seconds = 0.25;

  double last_ = 0;
  double total_ = 0;
};

}  // namespace outboard
