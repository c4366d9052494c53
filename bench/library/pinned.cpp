// dgemm from page-locked matrices with default settings, against cuBLASXt on the same memory.
#include <algorithm>
#include <cmath>

#include "data.hpp"
#include "ours.hpp"
#include "parts.hpp"

namespace bench {
namespace {

// After cuBLASXt at its largest block, the next call of either side can take a fifth longer.
constexpr std::chrono::milliseconds turn_gap{100};

struct PinnedProduct {
  std::size_t order;
  std::size_t count = order * order;
  Owned<double> a = allocate(OUTBOARD_PAGE_LOCKED, count);
  Owned<double> b = allocate(OUTBOARD_PAGE_LOCKED, count);
  Owned<double> c = allocate(OUTBOARD_PAGE_LOCKED, count);

  std::span<double> elements(const Owned<double>& matrix) const { return {matrix.get(), count}; }
};

class XtMultiplier {
 public:
  XtMultiplier(const Peer& peer, int block) : peer_(peer) {
    cublasXtHandle_t handle = nullptr;
    peer.create_xt(&handle);
    handle_ = own(handle, peer.destroy_xt);
    int device = 0;
    peer.select_xt_devices(handle, 1, &device);
    peer.set_xt_block(handle, block);
  }

  void multiply(const PinnedProduct& product) const {
    const double one = 1;
    const double zero = 0;
    const std::size_t n = product.order;
    peer_.xt_dgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, product.a.get(), n,
                   product.b.get(), n, &zero, product.c.get(), n);
  }

 private:
  const Peer& peer_;
  Owned<cublasXtContext> handle_;
};

// The two quickest, since a brief trial may put close ones in the wrong order.
std::pair<int, int> best_blocks(const Peer& peer, const PinnedProduct& product, int divisor) {
  std::vector<std::pair<double, int>> trials;
  for (const int whole_block : {1024, 2048, 3072, 4096, 6144, 8192, 16384}) {
    const int block = whole_block / divisor;
    if (static_cast<std::size_t>(block) > product.order) break;
    const XtMultiplier multiplier(peer, block);
    double best = INFINITY;
    double spent = 0;
    for (int call = 0; call < 2 || (call < 5 && spent < 0.5); ++call) {
      const double seconds = seconds_of([&] { multiplier.multiply(product); });
      best = std::min(best, seconds);
      spent += seconds;
    }
    trials.emplace_back(best, block);
  }
  std::sort(trials.begin(), trials.end());
  return {trials[0].second, trials[1].second};
}

void time_product(const Peer& peer, std::int64_t n, int divisor) {
  const PinnedProduct product{static_cast<std::size_t>(n)};
  fill_randomly(product.elements(product.a));
  fill_randomly(product.elements(product.b));
  const Action ours = [&] {
    check(outboard_dgemm('N', 'N', n, n, n, 1, product.a.get(), n, product.b.get(), n, 0,
                         product.c.get(), n));
  };
  // The first calls measure the host and the device.
  for (int call = 0; call < 3; ++call) ours();

  const auto [first_block, second_block] = best_blocks(peer, product, divisor);
  const XtMultiplier first(peer, first_block);
  const XtMultiplier second(peer, second_block);
  const std::span<double> result = product.elements(product.c);
  std::ranges::fill(result, NAN);
  first.multiply(product);
  const std::vector<double> expected(result.begin(), result.end());
  second.multiply(product);

  std::vector<double> seconds;
  expect_offloaded("dgemm", [&] {
    std::ranges::fill(result, NAN);
    ours();
    compare_results("dgemm of order " + std::to_string(n), result, expected);
    seconds = interleave(
        n > 8192 ? 3 : 9,
        {ours, [&] { first.multiply(product); }, [&] { second.multiply(product); }}, turn_gap);
  });
  const double theirs = std::min(seconds[1], seconds[2]);
  print_row({std::to_string(n), fixed(seconds[0] * 1e3, 1),
             fixed(2.0 * n * n * n / seconds[0] / 1e12, 1), fixed(theirs * 1e3, 1),
             std::to_string(seconds[1] <= seconds[2] ? first_block : second_block),
             mark(theirs / seconds[0], theirs >= 1.3 * seconds[0])});
}

}  // namespace

void time_pinned(const Peer& peer, int divisor) {
  print_header("dgemm from page-locked matrices",
               {"n", "Outboard, ms", "TFLOP/s", "cuBLASXt, ms", "Block", "Ratio (target 1.3)"});
  // The first is large enough to repay what remains of the device's start.
  for (const int order : {8192, 4096, 16384}) time_product(peer, order / divisor, divisor);
}

}  // namespace bench
