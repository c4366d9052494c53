#pragma once

#include <algorithm>
#include <cstdint>

#include "devices/device.hpp"

namespace outboard {

// The one block of device memory that calls share. It is kept from call to call and only grows.
class Workspace {
 public:
  Workspace(Device& device, std::int64_t cap) : device_(device), cap_(cap) {}
  ~Workspace() { release(); }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::byte* data() const { return data_; }
  std::int64_t size() const { return size_; }
  std::int64_t cap() const { return cap_; }

  // How large it could be now. A sixteenth of the device's memory is left to the vendor's own
  // needs.
  std::int64_t limit() const {
    const std::int64_t available = device_.free_memory() + size_;
    return std::min(cap_, std::max(size_, available - available / 16));
  }

  // False if the device is full. The contents are lost either way.
  bool reserve(std::int64_t bytes) {
    if (bytes <= size_) return true;
    release();
    data_ = device_.allocate(bytes);
    size_ = data_ == nullptr ? 0 : bytes;
    return data_ != nullptr;
  }

  void release() noexcept {
    if (data_ != nullptr) device_.release(data_);
    data_ = nullptr;
    size_ = 0;
  }

 private:
  Device& device_;
  std::int64_t cap_;
  std::byte* data_ = nullptr;
  std::int64_t size_ = 0;
};

}  // namespace outboard
