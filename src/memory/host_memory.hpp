#pragma once

#include <cstddef>
#include <cstdint>

#include "devices/device.hpp"

namespace outboard {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

// Zeroed pages of our own, huge ones where the system allows. A forked child does not get them,
// which keeps fork quick.
class HostMemory {
 public:
  explicit HostMemory(std::int64_t bytes);
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  std::byte* data() const { return data_; }
  // Has the system provide every page now, on up to this many threads. Before anything is written.
  void page_in(int threads) const;
  // Gives a forked child a copy of them after all.
  void set_inherited(bool inherited) const;

 private:
  std::int64_t bytes_;
  std::size_t mapped_bytes_;
  void* mapping_;
  std::byte* data_;
};

// Host memory that a device can copy from and to. Pinning pages that exist is many times quicker
// than asking the vendor for new ones.
class PinnedMemory {
 public:
  PinnedMemory(Device& device, std::int64_t bytes) : device_(device), memory_(bytes) {
    device_.pin(memory_.data(), bytes);
  }
  ~PinnedMemory() { device_.unpin(memory_.data()); }

  std::byte* data() const { return memory_.data(); }

 private:
  Device& device_;
  HostMemory memory_;
};

}  // namespace outboard
