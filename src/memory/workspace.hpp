#pragma once

#include <algorithm>
#include <cstdint>

#include "devices/device.hpp"

namespace outboard {

// The one block of device memory that calls share. It is kept from call to call unless it is large.
class Workspace {
 public:
  Workspace(Device& device, std::int64_t cap)
      : device_(device), cap_(cap), most_kept_(device.describe().total_memory / 8) {}
  ~Workspace() { release(); }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::byte* data() const { return data_; }
  std::int64_t size() const { return size_; }
  // What the cap on the device's memory leaves for calls.
  std::int64_t cap() const { return std::max<std::int64_t>(cap_ - aside_, 0); }

  void set_cap(std::int64_t bytes) {
    cap_ = bytes;
    if (size_ > cap()) release();
  }

  // Counts resident memory against the cap, or with a negative number ceases to.
  void set_aside(std::int64_t bytes) { aside_ += bytes; }

  // Asks the device for its free memory, which settles how much may be kept between calls. Returns
  // how large the block could be now: a sixteenth is left to the vendor's own needs.
  std::int64_t take_stock() {
    const std::int64_t available = device_.free_memory() + size_;
    most_kept_ = available / 8;  // so that a pool of idle processes cannot fill the device
    return std::min(cap(), std::max(size_, available - available / 16));
  }

  // False if the device is full. The contents are lost either way.
  bool reserve(std::int64_t bytes) {
    if (bytes <= size_) return true;
    release();
    data_ = device_.allocate(bytes);
    size_ = data_ == nullptr ? 0 : bytes;
    return data_ != nullptr;
  }

  // The program, or another, may need the device too. A call that takes this much memory lasts far
  // longer than allocating it again.
  void trim() noexcept {
    if (size_ > most_kept_) release();
  }

  // Grows to `bytes` if that much may be kept, and otherwise makes room for them.
  void expect(std::int64_t bytes) {
    if (bytes > size_) release();
    if (bytes <= std::min(cap(), most_kept_)) reserve(bytes);
    trim();
  }

  void release() noexcept {
    if (data_ != nullptr) device_.release(data_);
    data_ = nullptr;
    size_ = 0;
  }

 private:
  Device& device_;
  std::int64_t cap_;
  std::int64_t aside_ = 0;
  std::int64_t most_kept_;
  std::byte* data_ = nullptr;
  std::int64_t size_ = 0;
};

}  // namespace outboard
