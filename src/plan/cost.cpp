#include "plan/cost.hpp"

#include <algorithm>
#include <bit>

#include "plan/tiling.hpp"

namespace outboard {
namespace {

// The pipeline cannot hide the start of the upload or the end of the download.
constexpr double unhidden_fraction = 0.2;

std::optional<Demand> demand_of(const Call& whole_call, std::int64_t memory) {
  const Call call = without_unused_operands(whole_call);
  const double inputs = bytes_in(call.a, call.part_of_a()) + bytes_in(call.b, Part::all);
  const double output = bytes_in(call.c, call.part_of_c());
  const double old_output = call.reads_output() ? output : 0;
  Demand demand{call.flops(), inputs + output, inputs + old_output, output, call.flops()};
  if (demand.operand_bytes <= static_cast<double>(memory)) return demand;

  const std::optional<Tiling> tiling = streaming_tiling(call, memory);
  if (!tiling) return std::nullopt;
  // Each multiply-add needs one element of each factor, which its whole group shares.
  const auto group_edge = [](std::int64_t tiles, std::int64_t edge, std::int64_t length) {
    return static_cast<double>(std::min(tiles * edge, length));
  };
  const double products = call.flops() / (is_complex(call.precision()) ? 8 : 2);
  const double streamed = products * static_cast<double>(element_bytes(call.precision())) *
                          (1 / group_edge(tiling->group_rows, tiling->rows, call.c.rows) +
                           1 / group_edge(tiling->group_columns, tiling->columns, call.c.columns));
  demand.upload_bytes = std::max(inputs, streamed) + old_output;
  return demand;
}

}  // namespace

double bytes_in(const Matrix& matrix, Part part) {
  return static_cast<double>(matrix.bytes()) * (part == Part::all ? 1 : 0.5);
}

Job::Kind Job::kind() const {
  const auto octave = [](std::int64_t size) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size)));
  };
  return {function.index(), with_copies, octave(sizes[0]), octave(sizes[1]), octave(sizes[2])};
}

std::optional<Job> job_of(const Call& call, std::int64_t memory) {
  const std::optional<Demand> demand = demand_of(call, memory);
  if (!demand) return std::nullopt;
  return Job{.function = call.function(),
             .sizes = {call.c.rows, call.c.columns, call.depth()},
             .flops = call.flops(),
             .demand = *demand};
}

std::optional<Job> job_of(const Batch& batch, std::int64_t memory) {
  std::optional<Job> job = job_of(batch.calls.front(), memory);
  if (!job) return std::nullopt;
  job->function = batch.function;
  Demand& sum = job->demand;
  for (const Call& call : batch.calls.subspan(1)) {
    const std::optional<Demand> demand = demand_of(call, memory);
    if (!demand) return std::nullopt;
    job->flops = sum.host_flops = sum.flops += demand->flops;
    sum.operand_bytes += demand->operand_bytes;
    sum.upload_bytes += demand->upload_bytes;
    sum.download_bytes += demand->download_bytes;
    ++sum.calls;
  }
  return job;
}

Estimate estimate(const Job& job, double host_rate, const DeviceRates& device) {
  const Demand& demand = job.demand;
  const Precision precision = job.function.precision;
  // Both directions draw on the host's memory bandwidth, so their times add.
  const double transfer =
      demand.upload_bytes / device.upload + demand.download_bytes / device.download;
  const double arithmetic = demand.flops / device.flops[precision] + demand.serial_seconds;
  const double on_device =
      demand.calls * device.latency_seconds + std::max(transfer, arithmetic) +
      (demand.overlaps ? unhidden_fraction : 1) * std::min(transfer, arithmetic);
  const double on_host =
      demand.host_serial_seconds + demand.host_flops / host_rate +
      demand.host_slow_flops / std::min(host_rate / slow_penalty, fastest_slow_rate);
  // Staging both reads and writes, so the host passes over its operands at least twice as fast.
  return {std::max(on_host, demand.operand_bytes / (2 * device.upload)), on_device,
          demand.overlaps ? std::max(0.0, arithmetic - transfer) / on_device : 0};
}

double best_host_share(const Estimate& estimate) {
  // The host's part must fit in the time that the device's part leaves its cores free.
  const double waiting = estimate.device * estimate.idle_fraction;
  const double share = waiting / (estimate.host + waiting);
  const bool useful = share >= least_useful_share && estimate.device >= shortest_shared_seconds;
  return useful ? share : 0;
}

bool repays_start(double saving, double missed_savings, double start_seconds) {
  // Earlier calls only suggest that more will come, so they count for half.
  return saving + missed_savings / 2 >= start_seconds;
}

}  // namespace outboard
