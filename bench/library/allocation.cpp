// Allocating page-locked memory, against cudaHostAlloc.
#include "ours.hpp"
#include "parts.hpp"

namespace bench {
namespace {

void expect_locked(const Peer& peer, const double* memory, std::size_t count) {
  for (const double* address : {memory, memory + count - 1}) {
    cudaPointerAttributes attributes{};
    peer.describe(&attributes, address);
    if (attributes.type != cudaMemoryTypeHost) complain("CUDA does not see the memory as locked");
  }
}

void print_allocation(const char* name, double ours, double theirs) {
  print_row({name, fixed(ours * 1e3, 3), fixed(theirs * 1e3, 1),
             mark(theirs / ours, theirs >= 5 * ours, 1)});
}

}  // namespace

void time_allocation(const Peer& peer, int divisor) {
  const std::size_t count = (std::size_t{1} << 30) / sizeof(double) / divisor;
  std::vector<double> fresh;
  std::vector<double> pooled;
  std::vector<double> vendor;
  for (int round = 0; round < 6; ++round) {
    check(outboard_free_cached_memory(OUTBOARD_HOST));
    // A virtual machine is slower to supply pages that it has never touched. Both blocks are held
    // together, so that in the first round neither side gets pages that the other has touched.
    Owned<double> ours;
    Owned<double> theirs;
    const Action allocate_ours = [&] { ours = allocate(OUTBOARD_PAGE_LOCKED, count); };
    const Action allocate_theirs = [&] { theirs = peer.host_memory(count); };
    const bool peer_leads = round % 2 == 0;
    if (peer_leads) vendor.push_back(seconds_of(allocate_theirs));
    fresh.push_back(seconds_of(allocate_ours));
    if (!peer_leads) vendor.push_back(seconds_of(allocate_theirs));
    expect_locked(peer, ours.get(), count);
    ours.reset();
    pooled.push_back(seconds_of(allocate_ours));
    expect_locked(peer, ours.get(), count);
  }
  print_header("Allocating " + std::to_string(1024 / divisor) + " MiB of page-locked memory",
               {"Allocation", "Outboard, ms", "cudaHostAlloc, ms", "Ratio (target 5)"});
  print_allocation("The very first, the peer leading", fresh[0], vendor[0]);
  print_allocation("Pool emptied, median", median(fresh), median(vendor));
  print_allocation("From the pool, median", median(pooled), median(vendor));
}

}  // namespace bench
