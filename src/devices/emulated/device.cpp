// A device made of host memory and threads, for testing the engine without a GPU.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "devices/emulated/hardware.hpp"
#include "plan/tiling.hpp"

namespace outboard::emulated {
namespace {

std::byte* aligned_memory(std::int64_t alignment, std::int64_t bytes) {
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? static_cast<std::byte*>(memory) : nullptr;
}

class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(const EmulatedOptions& options) : hardware_{options} {
    std::this_thread::sleep_for(std::chrono::duration<double>(options.start));
  }

  DeviceDescription describe() override {
    return {.name = "Emulated device",
            .total_memory = hardware_.options.memory,
            .cores = 1,
            .threads = 1,
            .can_map = true,
            .row_alignment = 512};
  }

  std::int64_t free_memory() override { return hardware_.options.memory - used_; }

  void verify() override {
    if (hardware_.lost) throw hardware_.fault();
  }

  std::byte* allocate(std::int64_t bytes) override {
    if (hardware_.admit() != Fate::succeeds) {
      hardware_.lost = true;
      throw hardware_.fault();
    }
    std::byte* memory = bytes > free_memory() ? nullptr : aligned_memory(device_alignment, bytes);
    if (memory == nullptr) return nullptr;
    std::memset(memory, 0xff, bytes);  // NaN in every precision
    hardware_.memory.add(memory, bytes);
    used_ += bytes;
    return memory;
  }

  void release(std::byte* memory) noexcept override {
    hardware_.catch_up();
    used_ -= hardware_.memory.remove(memory);
    std::free(memory);
  }

  // The program has no way to queue work of its own here.
  void synchronize() override { verify(); }

  void pin(std::byte* host, std::int64_t bytes) override { host_regions().pinned.add(host, bytes); }

  std::byte* map(std::byte* host, std::int64_t bytes) override {
    pin(host, bytes);
    host_regions().mapped.add(host, bytes);
    return host;
  }

  void unpin(std::byte* host) noexcept override {
    host_regions().pinned.remove(host);
    host_regions().mapped.remove(host);
  }

  std::byte* allocate_write_combined(std::int64_t bytes) override {
    std::byte* host = aligned_memory(getpagesize(), bytes);
    if (host != nullptr) pin(host, bytes);
    return host;
  }

  void release_write_combined(std::byte* host) noexcept override {
    unpin(host);
    std::free(host);
  }

  bool is_pinned(const Matrix& host) override { return host_regions().pinned.hold(host); }

  std::unique_ptr<Queue> make_queue(Counting /*counting*/) override {
    return emulated::make_queue(hardware_);
  }
  std::unique_ptr<Solver> make_solver(Scratch& scratch) override {
    return emulated::make_solver(hardware_, scratch);
  }

 private:
  Hardware hardware_;
  std::int64_t used_ = 0;
};

class EmulatedPlugin final : public Plugin {
 public:
  DeviceForecast forecast(const DeviceChoice& choice) override {
    // Unthrottled, it is as fast as one core running the plain kernels and memcpy.
    const EmulatedOptions& options = choice.emulated;
    const double link = (options.link > 0 ? options.link : 4) * 1e9;
    const double flops = (options.gflops > 0 ? options.gflops : 4) * 1e9;
    return {{.start_seconds = options.start + 0.1,
             .latency_seconds = 1e-4,
             .upload = link,
             .download = link,
             .flops = {{flops, flops, flops, flops}}},
            {}};
  }

  int count() override { return 1; }
  std::optional<int> holder_of(const void* /*address*/) override { return std::nullopt; }

  std::unique_ptr<Device> start(const DeviceChoice& choice) override {
    return std::make_unique<EmulatedDevice>(choice.emulated);
  }
};

}  // namespace
}  // namespace outboard::emulated

outboard::Plugin* outboard_device_plugin() {
  // Never destroyed: calls may come from atexit handlers.
  static auto* const plugin = new outboard::emulated::EmulatedPlugin;
  return plugin;
}
