// When to give a call to the side that is expected to lose, since that may be a mistake.
#pragma once

#include <algorithm>
#include <utility>

namespace outboard {

// For one kind of call.
class Trials {
 public:
  // `quicker` and `slower` are the two sides' expected times. `little_known` says that the slower
  // has seldom been timed, or that its timings are suspect.
  bool is_due(double quicker, double slower, bool little_known) {
    const double price = little_known ? std::max(slower - quicker, quicker / 4) : slower;
    if (run_ == 0 && ++calls_since_ > first_gap << std::min(runs_, most_doublings) &&
        credit_ >= price) {
      run_ = slower < brief_seconds ? calls_in_a_run : 1;
      calls_since_ = 0;
      ++runs_;
    }
    if (run_ > 0 && credit_ > 0) {
      --run_;
      credit_ -= price;
      return true;
    }
    run_ = 0;
    credit_ = std::min(credit_ + quicker * (little_known ? early_fraction : later_fraction),
                       allowance_seconds + calls_in_a_run * price);
    return false;
  }

  // A change ends the run of the side that has now won, and the other's trials start afresh.
  void note_leader(bool device) {
    if (std::exchange(device_leads_, device) == device) return;
    run_ = 0;
    runs_ = 0;
  }

 private:
  // Trials take this long, and then these parts of the time that the calls do.
  static constexpr double allowance_seconds = 10e-3;
  static constexpr double early_fraction = 1.0 / 10;
  static constexpr double later_fraction = 1.0 / 50;
  // A side's threads go to sleep while the other works, which spoils the first of its brief calls.
  static constexpr double brief_seconds = 50e-3;
  static constexpr int calls_in_a_run = 4;
  // Whatever disturbs the machine may last, so runs are ever further apart.
  static constexpr long first_gap = 3;
  static constexpr long most_doublings = 6;

  double credit_ = allowance_seconds;
  bool device_leads_ = false;
  long calls_since_ = 0;
  long runs_ = 0;
  int run_ = 0;  // calls still to come
};

}  // namespace outboard
