#include "devices/cuda/kernels.hpp"

#include <algorithm>

#include "devices/cuda/kernel_view.hpp"
#include "devices/device.hpp"
#include "system/integers.hpp"

extern "C" [[gnu::visibility("hidden")]] const char outboard_kernels;
extern "C" [[gnu::visibility("hidden")]] const char outboard_earlier_kernels;

namespace outboard::cuda {
namespace {

// Enough to fill the largest GPU several times; each block then takes tile after tile.
constexpr std::int64_t most_blocks = 4096;

View view_of(const Matrix& matrix, Region region = Region::all) {
  return {matrix.data,
          matrix.rows,
          matrix.columns,
          matrix.stride,
          is_single(matrix.precision),
          is_complex(matrix.precision),
          region != Region::below,
          region == Region::all,
          region != Region::above};
}

}  // namespace

Kernels::Kernels(CUstream stream) : stream_(stream) {
  const void* code = code_for_driver(&outboard_kernels, &outboard_earlier_kernels);
  try {
    driver().check_kernel(driver().cuModuleLoadData(&module_, code), "loading Outboard's kernels");
  } catch (const VendorOutOfMemory&) {
    throw;
  } catch (const DeviceError& error) {
    throw Declined(Reason::unsupported, error.what());  // BLAS can do without them
  }
}

Kernels::~Kernels() {
  driver().cuModuleUnload(module_);
}

template <typename... Arguments>
void Kernels::launch(const char* name, const Matrix& covered, Arguments... arguments) const {
  const Driver& api = driver();
  CUfunction function = nullptr;
  api.check_kernel(api.cuModuleGetFunction(&function, module_, name), "finding a kernel");
  const std::int64_t tiles =
      divide_up(covered.rows, tile_edge) * divide_up(covered.columns, tile_edge);
  std::array<void*, sizeof...(arguments)> addresses{&arguments...};
  api.check_kernel(
      api.cuLaunchKernel(function, std::min(tiles, most_blocks), 1, 1, tile_edge,
                         tile_edge / tile_passes, 1, 0, stream_, addresses.data(), nullptr),
      "launching a kernel");
}

void Kernels::copy(const Matrix& to, const Matrix& from, const Change& change) const {
  // Only what is needed is read, since the rest of a matrix that is its own source is being
  // written.
  View source = view_of(from, change.region);
  if (change.transpose) std::swap(source.above, source.below);
  launch("copy", to, view_of(to, change.region), source, change.transpose, change.conjugate,
         change.magnitude, change.exponent);
}

void Kernels::fill(const Matrix& matrix, Region region, double value) const {
  launch("fill", matrix, view_of(matrix, region), value);
}

void Kernels::largest(const Matrix& matrix, std::byte* result) const {
  launch("largest", matrix, view_of(matrix), result);
}

void Kernels::pivot_terms(const Matrix& sums, const Matrix& factors) const {
  const Matrix square = factors.block({0, sums.rows}, {0, sums.rows});
  launch("pivot_terms", square, view_of(square, Region::below), view_of(square, Region::above),
         sums.data);
}

}  // namespace outboard::cuda
