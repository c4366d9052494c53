#include "devices/opencl/platforms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>

#include "devices/opencl/presence.hpp"
#include "devices/opencl/signals.hpp"
#include "system/variables.hpp"

namespace outboard::opencl {
namespace {

// Empty if the query fails, which is how both the loader and a driver say that they have none.
template <typename Handle, typename Query>
std::vector<Handle> handles_from(Query query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check(query(count, handles.data(), nullptr), "listing devices");
  return handles;
}

DeviceError no_platform() {
  const std::vector<std::string> drivers = opencl_drivers();
  if (drivers.empty()) {
    return DeviceError(
        "no OpenCL platform is installed; install your GPU's driver, such as rocm-opencl-icd for "
        "AMD or intel-opencl-icd for Intel");
  }
  return DeviceError(
      fmt::format("no OpenCL platform was found: the driver {} is missing, or sees no hardware",
                  fmt::join(drivers, " or ")));
}

// NVIDIA's loader cuts up the list of drivers where it lies in the environment, which would leave
// the program's children with only the first. It is mended in place, as threads may be reading it.
std::vector<cl_platform_id> find_platforms() {
  constexpr const char* name = "OCL_ICD_FILENAMES";
  const std::string whole = variable_text(name);
  char* listed = std::getenv(name);
  auto platforms = handles_from<cl_platform_id>(api().clGetPlatformIDs);
  if (listed != nullptr && listed != whole) std::ranges::copy(whole, listed);
  return platforms;
}

std::vector<Card> find_cards() {
  const SignalHandlersKept handlers;
  const auto platforms = find_platforms();
  if (platforms.empty()) throw no_platform();
  std::vector<Card> found;
  std::vector<std::string> names;
  for (cl_platform_id platform : platforms) {
    names.push_back(text_info(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    for (cl_device_id id : handles_from<cl_device_id>([&](auto... rest) {
           return api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...);
         })) {
      // An older driver has no entry for some of our calls, and the loader would jump to null.
      if (text_info(api().clGetDeviceInfo, id, CL_DEVICE_VERSION) < "OpenCL 1.2") continue;
      Card& card = found.emplace_back(Card{platform, id});
      card.listing = {text_info(api().clGetDeviceInfo, id, CL_DEVICE_NAME),
                      (card.property<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0};
      card.shares_memory = card.property<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
      card.has_wide_atomics = text_info(api().clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS)
                                  .find("cl_khr_int64_base_atomics") != std::string::npos;
    }
  }
  if (found.empty()) {
    throw DeviceError(fmt::format(
        "the OpenCL platform {} has no device of version 1.2 or later; check that this user may "
        "open /dev/dri and /dev/kfd",
        fmt::join(names, " or ")));
  }
  std::stable_sort(found.begin(), found.end(), [](const Card& first, const Card& second) {
    return std::pair(!first.listing.gpu, first.shares_memory) <
           std::pair(!second.listing.gpu, second.shares_memory);
  });
  return found;
}

}  // namespace

DriverUse::DriverUse() {
  if (!ExitGuard::open()) throw DeviceError("OpenCL has shut down, as the process is ending");
}

const std::vector<Card>& cards() {
  // A child has none of the driver's threads, and would wait for them for ever.
  static std::atomic<pid_t> owner = 0;
  pid_t first = 0;
  if (!owner.compare_exchange_strong(first, getpid()) && first != getpid())
    throw DeviceError(
        "OpenCL was loaded before this process was forked, and does not survive that");
  const DriverUse use;
  static const auto* const found = new std::vector(find_cards());
  return *found;
}

cl_context context_of(const Card& card) {
  const DriverUse use;
  static auto* const contexts = new std::map<cl_device_id, cl_context>;
  cl_context& context = (*contexts)[card.id];
  if (context != nullptr) return context;
  const SignalHandlersKept handlers;
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(card.platform), 0};
  context = create("starting the device", api().clCreateContext, properties.data(), 1U, &card.id,
                   nullptr, nullptr)
                .release();
  renew_exit_guard();
  return context;
}

}  // namespace outboard::opencl
