// Copies between page-locked and resident memory, against cudaMemcpy on CUDA's own memory.
#include <algorithm>

#include "data.hpp"
#include "ours.hpp"
#include "parts.hpp"

namespace bench {
namespace {

struct Route {
  const char* name;
  outboard_memory_kind kind;
  unsigned flags;  // cudaHostAlloc's for that kind
  bool uploads;
};

constexpr std::int64_t transfer_rows = 1024;

void time_route(const Peer& peer, const Route& route, const std::vector<double>& values) {
  const std::size_t count = values.size();
  const std::size_t bytes = count * sizeof(double);
  const auto our_host = allocate(route.kind, count);
  const auto our_device = allocate(OUTBOARD_RESIDENT, count);
  const auto their_host = peer.host_memory(count, route.flags);
  const auto their_device = peer.device_memory(count);
  const auto ends = [&](const Owned<double>& host, const Owned<double>& device) {
    return route.uploads ? std::pair(host.get(), device.get())
                         : std::pair(device.get(), host.get());
  };
  const std::pair<double*, double*> ours = ends(our_host, our_device);
  const std::pair<double*, double*> theirs = ends(their_host, their_device);

  // Pooled memory may hold the right values already.
  std::vector<double> arrived = random_values(count);
  for (const auto& [from, to] : {ours, theirs}) {
    peer.copy(from, values.data(), bytes, cudaMemcpyDefault);
    peer.copy(to, arrived.data(), bytes, cudaMemcpyDefault);
  }
  // A copy from ordinary memory may return before it has arrived.
  peer.wait(nullptr);

  const Action copy_ours = [&] {
    check(outboard_copy_matrix(transfer_rows, count / transfer_rows, sizeof(double), ours.first,
                               transfer_rows, ours.second, transfer_rows));
  };
  const Action copy_theirs = [&] {
    peer.copy(theirs.second, theirs.first, bytes,
              route.uploads ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
  };
  const int rounds = std::clamp<std::size_t>((std::size_t{4} << 30) / bytes, 10, 1000);
  interleave(2, {copy_ours, copy_theirs});
  const std::vector<double> seconds = interleave(rounds, {copy_ours, copy_theirs});

  for (const double* destination : {ours.second, theirs.second}) {
    peer.copy(arrived.data(), destination, bytes, cudaMemcpyDefault);
    if (arrived != values)
      complain(route.name + (" of " + std::to_string(bytes) + " bytes is wrong"));
  }
  const double percent = 100 * seconds[1] / seconds[0];
  print_row({route.name, fixed(bytes / 0x1p20, bytes < (1 << 20) ? 2 : 0),
             fixed(bytes / seconds[0] / 1e9, 1), fixed(bytes / seconds[1] / 1e9, 1),
             mark(percent, percent >= 95, 1)});
}

}  // namespace

void time_transfers(const Peer& peer, int divisor) {
  print_header("Transfers between page-locked and resident memory",
               {"Copy", "MiB", "Outboard, GB/s", "cudaMemcpy, GB/s", "Percent (target 95)"});
  for (const std::int64_t mebibytes : {1, 64, 1024}) {
    const std::int64_t columns = (mebibytes << 20) / sizeof(double) / transfer_rows / divisor;
    const std::vector<double> values = random_values(transfer_rows * columns);
    for (const Route& route : {Route{"Upload", OUTBOARD_PAGE_LOCKED, cudaHostAllocDefault, true},
                               Route{"Download", OUTBOARD_PAGE_LOCKED, cudaHostAllocDefault, false},
                               Route{"Write-combined upload", OUTBOARD_WRITE_COMBINED,
                                     cudaHostAllocWriteCombined, true}}) {
      time_route(peer, route, values);
    }
  }
}

}  // namespace bench
