// What a call would take on the host, on the device, or on both. All pure functions.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "call/call.hpp"
#include "plan/rates.hpp"

namespace outboard {

// Panels, reductions and iterations run at least this many times slower than a product on the host.
inline constexpr double slow_penalty = 4;
// More cores do not speed them past this rate.
inline constexpr double fastest_slow_rate = 60e9;

struct Demand {
  double flops = 0;
  double operand_bytes = 0;  // what any implementation must read or write
  double upload_bytes = 0;
  double download_bytes = 0;
  double host_flops = 0;           // at the host's gemm rate
  double host_slow_flops = 0;      // bound by memory or by one thread
  double host_serial_seconds = 0;  // whatever its gemm rate
  double serial_seconds = 0;       // on the device, whatever its gemm rate
  double calls = 1;                // made one after another
  bool overlaps = true;            // transfers with arithmetic
};

double bytes_in(const Matrix& matrix, Part part);

// A call, as the cost model sees it.
struct Job {
  Function function;
  std::array<std::int64_t, 3> sizes{};
  bool with_copies = false;  // the host's time includes the caller's own copies
  double flops = 0;          // in proportion to the host's time, among calls of this function
  Demand demand{};

  // Timings are shared among calls of one function whose sizes are each within a factor of two.
  using Kind = std::tuple<std::size_t, bool, int, int, int>;
  Kind kind() const;
};

// Nothing if the call cannot be done in `memory` bytes on the device.
std::optional<Job> job_of(const Call& call, std::int64_t memory);
std::optional<Job> job_of(const Batch& batch, std::int64_t memory);

struct Estimate {
  double host = 0;    // seconds
  double device = 0;  // seconds, transfers included
  // The part of the device's time in which nothing is being staged, and the host's cores are free.
  double idle_fraction = 0;
};

Estimate estimate(const Job& job, double host_rate, const DeviceRates& device);

// Sharing a call costs a thread and a second pass over an operand, and its estimate has errors.
inline constexpr double least_useful_share = 0.1;
inline constexpr double shortest_shared_seconds = 5e-3;

// The host's share at which both finish together, or zero when that would gain little.
double best_host_share(const Estimate& estimate);

// Whether to start the device now, given what it would save on this call and would have saved on
// the earlier ones.
bool repays_start(double saving, double missed_savings, double start_seconds);

}  // namespace outboard
