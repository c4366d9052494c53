#include "report/savings.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace outboard {

void Savings::Caller::add(std::int64_t more_calls, std::int64_t host, std::int64_t device,
                          std::int64_t begin, std::int64_t end) {
  first = std::min(first.load(), begin);
  last = std::max(last.load(), end);
  on_host += host;
  on_device += device;
  calls += more_calls;
}

void Savings::count(double host_seconds, double device_seconds) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  const std::int64_t host = std::llround(host_seconds * 1e9);
  callers_[gettid() % callers_.size()].add(1, host, std::llround(device_seconds * 1e9),
                                           now.count() - host - 1, now.count());
}

void Savings::add(const Savings& other) {
  for (std::size_t index = 0; index < callers_.size(); ++index) {
    const Caller& more = other.callers_[index];
    callers_[index].add(more.calls, more.on_host, more.on_device, more.first, more.last);
  }
}

// Callers that work side by side each save their own time, but take turns on the device.
Savings::Projection Savings::project() const {
  Projection times{.measured = since_start_.seconds()};
  for (const Caller& caller : callers_) {
    if (caller.calls == 0) continue;
    const std::int64_t first = caller.first;
    const std::int64_t last = caller.last;
    double side_by_side = 0;  // on average, this one included
    for (const Caller& other : callers_) {
      const std::int64_t begin = std::max(first, other.first.load());
      const std::int64_t end = std::max(begin, std::min(last, other.last.load()));
      side_by_side += static_cast<double>(end - begin) / static_cast<double>(last - first);
    }
    times.calls += caller.calls;
    times.on_host += static_cast<double>(caller.on_host) / 1e9;
    times.on_device += static_cast<double>(caller.on_device) / 1e9;
    times.saved += static_cast<double>(caller.on_host - caller.on_device) / 1e9 / side_by_side;
  }
  times.estimated = std::max(times.measured - times.saved, times.on_device);
  return times;
}

}  // namespace outboard
