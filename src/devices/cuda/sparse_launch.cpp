#include "devices/cuda/sparse_launch.hpp"

#include <array>
#include <bit>

#include "devices/cuda/libraries.hpp"
#include "devices/cuda/sparse_blocks.hpp"
#include "devices/device.hpp"

extern "C" [[gnu::visibility("hidden")]] const char outboard_sparse_kernels;
extern "C" [[gnu::visibility("hidden")]] const char outboard_earlier_sparse_kernels;

namespace outboard::cuda {
namespace {

const void* sparse_code() {
#ifdef OUTBOARD_HAS_SPARSE_KERNELS
  return code_for_driver(&outboard_sparse_kernels, &outboard_earlier_sparse_kernels);
#else
  throw Declined(Reason::unsupported,
                 "Outboard was built without nvcc, which sparse products need");
#endif
}

// Loading is no part of any graph that the program may be capturing.
class OutsideCapture {
 public:
  OutsideCapture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  ~OutsideCapture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// These belong to no context, so they serve every GPU and outlast a reset.
auto load_sparse_kernels() {
#define OUTBOARD_NAME(name, Parameters) #name,
  constexpr std::array names{OUTBOARD_SPARSE_KERNELS(OUTBOARD_NAME)};
#undef OUTBOARD_NAME
  const OutsideCapture outside;
  CUlibrary library = nullptr;
  driver().check_kernel(
      driver().cuLibraryLoadData(&library, sparse_code(), nullptr, nullptr, 0, nullptr, nullptr, 0),
      "loading the sparse kernels");
  std::array<CUkernel, names.size()> kernels{};
  for (std::size_t index = 0; index < names.size(); ++index) {
    driver().check_kernel(driver().cuLibraryGetKernel(&kernels[index], library, names[index]),
                          "finding a sparse kernel");
  }
  return kernels;
}

CUkernel kernel_of(const sparse::Launch& launch) {
  static const auto kernels = load_sparse_kernels();
  return kernels[static_cast<std::size_t>(launch.kernel)];
}

CUlaunchConfig blocks_for(const sparse::Launch& launch, CUstream stream) {
  using namespace sparse;
#define OUTBOARD_WARPS(name, Parameters) block_warps<Parameters>,
  static constexpr std::array all_warps{OUTBOARD_SPARSE_KERNELS(OUTBOARD_WARPS)};
#undef OUTBOARD_WARPS
  const int warps = all_warps[static_cast<std::size_t>(launch.kernel)];
  CUlaunchConfig blocks{};
  blocks.blockDimX = sparse::lanes;
  blocks.blockDimY = warps / std::bit_ceil<unsigned>(launch.vectors);
  blocks.blockDimZ = launch.vectors;
  blocks.gridDimX = divide_up(launch.warps, blocks.blockDimY);
  blocks.gridDimY = blocks.gridDimZ = 1;
  blocks.sharedMemBytes =
      blocks.blockDimY * blocks.blockDimZ * launch.shared_bytes + launch.table.bytes;
  blocks.hStream = stream;
  return blocks;
}

void start(const sparse::Launch& launch, const CUlaunchConfig& blocks) {
  sparse::Index warps = launch.warps;
  std::array<void*, 2> arguments{const_cast<void*>(launch.parameters), &warps};
  driver().check_kernel(
      driver().cuLaunchKernelEx(&blocks, reinterpret_cast<CUfunction>(kernel_of(launch)),
                                arguments.data(), nullptr),
      "launching a sparse kernel");
}

}  // namespace

void launch_sparse(const sparse::Launch& launch, CUstream stream) {
  start(launch, blocks_for(launch, stream));
}

void SparseLauncher::launch(const sparse::Launch& launch, CUstream stream) {
  CUkernel kernel = kernel_of(launch);
  // Code for an older GPU also runs on a newer one, but does not wait for its turn.
  if (!starts_early_) {
    int version = 0;
    driver().check_kernel(driver().cuKernelGetAttribute(&version, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                                                        kernel, context_.device()),
                          "examining a sparse kernel");
    starts_early_ = version >= 90;
  }
  CUlaunchConfig blocks = blocks_for(launch, stream);
  if (launch.table.bytes > 0) {
    blocks.gridDimX = context_.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    driver().check_kernel(
        driver().cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      most_shared_bytes(), kernel, context_.device()),
        "giving a sparse kernel its shared memory");
  }
  CUlaunchAttribute early{};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  blocks.attrs = &early;
  blocks.numAttrs = *starts_early_ ? 1 : 0;
  start(launch, blocks);
}

int SparseLauncher::room_for_table(int shared_bytes) const {
  constexpr int least_useful = 16 << 10;
  const int room = most_shared_bytes() - most_block_warps * shared_bytes;
  return room < least_useful ? 0 : room / sparse::Table::alignment * sparse::Table::alignment;
}

// Shared memory comes out of the first cache, which also holds the loads that are under way.
int SparseLauncher::most_shared_bytes() const {
  constexpr int left_to_cache = 33 << 10;
  return context_.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - left_to_cache;
}

}  // namespace outboard::cuda
