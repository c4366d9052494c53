#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace outboard {

class Stopwatch {
 public:
  std::chrono::nanoseconds elapsed() const { return Clock::now() - start_; }
  double seconds() const { return std::chrono::duration<double>(elapsed()).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <typename Body>
double seconds_of(Body&& body) {
  const Stopwatch watch;
  body();
  return watch.seconds();
}

template <typename Body>
double best_of_two(Body&& body) {
  return std::min(seconds_of(body), seconds_of(body));
}

}  // namespace outboard
