#include "engine/calibration.hpp"

#include <algorithm>
#include <cstring>

#include "plan/rate_search.hpp"
#include "plan/tiling.hpp"
#include "system/stopwatch.hpp"

namespace outboard {
namespace {

constexpr std::int64_t most_link_bytes = std::int64_t{32} << 20;
// Every byte the same gives an ordinary number in each precision.
constexpr int filler = 0x3f;

Call square_product(std::byte* memory, Precision precision, std::int64_t order) {
  const Matrix factor{memory, order, order, order, precision};
  const Matrix output{memory + factor.bytes(), order, order, order, precision};
  return {.transpose_b = Transpose::plain, .a = factor, .b = factor, .c = output};
}

void run_or_throw(const Schedule& schedule, Queues& queues, Stager& stager, std::byte* workspace) {
  const PipelineResult result = run_pipeline(schedule, workspace, queues, stager, {});
  if (!result.failure.empty()) throw DeviceError(result.failure);
}

// Moves `pieces` pieces one way, all through the same place on the device.
Schedule transfers_only(Direction direction, const Matrix& piece, std::int64_t pieces) {
  Schedule schedule;
  auto& list = direction == Direction::up ? schedule.uploads : schedule.downloads;
  for (std::int64_t index = 0; index < pieces; ++index) {
    Matrix host = piece;
    host.data += index * piece.bytes();
    list.push_back({.host = host, .stride = piece.rows});
  }
  return schedule;
}

}  // namespace

bool measure_link(Offloader& offloader, DeviceRates& rates) {
  return offloader.exclusively([&](Device&, Queues& queues, Stager& stager, Workspace& workspace) {
    const std::int64_t elements =
        std::min(slot_bytes / 4, workspace.take_stock()) / element_bytes(Precision::d);
    const HostMemory memory(most_link_bytes);
    const Matrix piece{memory.data(), elements, 1, elements, Precision::d};
    if (elements == 0 || !workspace.reserve(piece.bytes())) return false;
    const auto seconds_for = [&](Direction direction, const Matrix& each, std::int64_t pieces) {
      const Schedule schedule = transfers_only(direction, each, pieces);
      return best_of_two([&] { run_or_throw(schedule, queues, stager, workspace.data()); });
    };
    const auto round_trip = [&] {
      return seconds_for(Direction::up, piece.block({0, 1}, {0, 1}), 1);
    };
    const double first_round_trip = round_trip();

    // Downloads go first, so that the pages exist when the uploads read them.
    std::int64_t pieces = 1;
    double seconds = seconds_for(Direction::down, piece, pieces);
    while (seconds < longest_wait && 4 * pieces * piece.bytes() <= most_link_bytes) {
      seconds = seconds_for(Direction::down, piece, pieces *= 4);
    }
    const auto bytes = static_cast<double>(pieces * piece.bytes());
    // The first of those two runs made the pages, and one timing alone may be twice the true one.
    rates.download = bytes / std::min(seconds, seconds_for(Direction::down, piece, pieces));
    rates.upload = bytes / seconds_for(Direction::up, piece, pieces);
    // A call is three round trips, and some planning. One busy moment seldom spoils both timings.
    rates.latency_seconds = 4 * std::min(first_round_trip, round_trip());
    return true;
  });
}

double measure_device_flops(Offloader& offloader, Precision precision) try {
  return offloader.exclusively([&](Device&, Queues& queues, Stager&, Workspace& workspace) {
    const std::int64_t limit = workspace.take_stock();
    Queue& queue = *queues.compute.front();
    return search_rate([&](std::int64_t order) -> TimedProduct {
      const std::int64_t bytes = 2 * order * order * element_bytes(precision);
      if (bytes > limit || !workspace.reserve(bytes)) return {};
      const Call call = square_product(workspace.data(), precision, order);
      const double seconds = best_of_two([&] {
        queue.compute(call);
        queue.drain();
        queue.pending();  // throws if it failed
      });
      return {call.flops(), seconds};
    });
  });
} catch (const VendorOutOfMemory&) {
  return 0;
}

TrialProduct::TrialProduct(Precision precision, std::int64_t order)
    : memory_(2 * order * order * element_bytes(precision)),
      call_(square_product(memory_.data(), precision, order)) {
  std::memset(memory_.data(), filler, 2 * call_.a.bytes());
}

}  // namespace outboard
