#include "report/savings.hpp"

#include <unistd.h>

#include <algorithm>
#include <bitset>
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

std::int64_t Savings::Caller::overlap(std::int64_t begin, std::int64_t end) const {
  return std::max<std::int64_t>(0, std::min(end, last.load()) - std::max(begin, first.load()));
}

void Savings::count(double host_seconds, double device_seconds) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  const std::int64_t host = std::llround(host_seconds * 1e9);
  const std::int64_t begin = now.count() - host - 1;
  Caller& own = callers_[gettid() % callers_.size()];
  own.add(1, host, std::llround(device_seconds * 1e9), begin, now.count());
  for (Caller& other : callers_) {
    if (&other != &own && other.last > begin) other.in_company = own.in_company = true;
  }
}

// The two have not seen each other's calls, so callers of the same period count as company.
void Savings::add(const Savings& other) {
  std::bitset<std::tuple_size_v<decltype(callers_)>> met;
  for (std::size_t index = 0; index < callers_.size(); ++index) {
    const Caller& more = other.callers_[index];
    for (Caller& own : callers_) {
      if (own.overlap(more.first, more.last) > 0) met[index] = own.in_company = true;
    }
  }
  for (std::size_t index = 0; index < callers_.size(); ++index) {
    const Caller& more = other.callers_[index];
    callers_[index].add(more.calls, more.on_host, more.on_device, more.first, more.last);
    if (met[index] || more.in_company) callers_[index].in_company = true;
  }
}

double Savings::company_of(const Caller& caller) const {
  if (!caller.in_company) return 1;
  const std::int64_t first = caller.first;
  const std::int64_t last = caller.last;
  double shared = 0;
  for (const Caller& other : callers_) {
    if (other.in_company) shared += static_cast<double>(other.overlap(first, last));
  }
  return shared / static_cast<double>(last - first);
}

// Callers that work side by side each save their own time, but take turns on the device.
Savings::Projection Savings::project() const {
  Projection times{.measured = since_start_.seconds()};
  for (const Caller& caller : callers_) {
    if (caller.calls == 0) continue;
    times.calls += caller.calls;
    times.on_host += static_cast<double>(caller.on_host) / 1e9;
    times.on_device += static_cast<double>(caller.on_device) / 1e9;
    times.saved +=
        static_cast<double>(caller.on_host - caller.on_device) / 1e9 / company_of(caller);
  }
  times.estimated = std::max(times.measured - times.saved, times.on_device);
  return times;
}

}  // namespace outboard
