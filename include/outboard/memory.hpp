// Kinds of memory, and page locks for memory of the standard containers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "outboard/detail/arguments.hpp"
#include "outboard/error.hpp"
#include "outboard/views.hpp"

namespace outboard {
inline namespace v1 {

enum class MemoryKind : std::uint8_t {
  ordinary = OUTBOARD_ORDINARY,
  page_locked = OUTBOARD_PAGE_LOCKED,        // ordinary memory if there is no device
  zero_copy = OUTBOARD_ZERO_COPY,            // page-locked, and with an address on the device
  write_combined = OUTBOARD_WRITE_COMBINED,  // page-locked, and slow for the host to read
  resident = OUTBOARD_RESIDENT
};

struct Location {
  MemoryKind kind;
  int device;            // that holds or maps it, or else `host`
  void* device_address;  // null unless it is resident or zero-copy
};

inline Location locate(const void* address) {
  outboard_location location{};
  detail::throw_if_failed(outboard_locate(address, &location));
  return {static_cast<MemoryKind>(location.kind), location.device, location.device_address};
}

namespace detail {

constexpr bool is_pinned(MemoryKind kind) {
  return kind == MemoryKind::page_locked || kind == MemoryKind::zero_copy ||
         kind == MemoryKind::write_combined;
}

inline bool is_page_locked(const void* address) {
  return address != nullptr && is_pinned(locate(address).kind);
}

inline MemoryKind pinned_kind(const char* type, MemoryKind kind) {
  if (is_pinned(kind)) return kind;
  refuse(type, {"kind is ", static_cast<Index>(kind),
                ", but must be page_locked, zero_copy or write_combined"});
}

struct Free {
  void operator()(void* address) const noexcept { outboard_free(address); }
};

inline void* allocate(const char* type, MemoryKind kind, Index rows, Index columns,
                      Index element_bytes) {
  if (rows < 0 || columns < 0) refuse(type, {"the shape ", rows, " x ", columns, " is negative"});
  Index bytes = 0;
  if (__builtin_mul_overflow(rows, columns, &bytes) ||
      __builtin_mul_overflow(bytes, element_bytes, &bytes)) {
    refuse(type, {rows, " x ", columns, " x ", element_bytes, " bytes exceed the address space"},
           Status::out_of_memory);
  }
  void* address = nullptr;
  if (bytes == 0) return address;
  throw_if_failed(outboard_allocate(static_cast<outboard_memory_kind>(kind),
                                    static_cast<std::size_t>(bytes), &address));
  return address;
}

}  // namespace detail

// Puts a standard container's elements in pooled page-locked memory.
template <class T>
class PinnedAllocator {
 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  PinnedAllocator() = default;
  explicit PinnedAllocator(MemoryKind kind) : kind_(detail::pinned_kind("PinnedAllocator", kind)) {}
  template <class Other>
  PinnedAllocator(const PinnedAllocator<Other>& other) noexcept : kind_(other.kind()) {}

  MemoryKind kind() const noexcept { return kind_; }

  T* allocate(std::size_t count) {
    static_assert(alignof(T) <= 256, "the pool aligns to 256 bytes");
    return static_cast<T*>(
        detail::allocate("PinnedAllocator", kind_, static_cast<Index>(count), 1, sizeof(T)));
  }
  void deallocate(T* address, std::size_t /*count*/) noexcept { detail::Free()(address); }

  template <class Other>
  bool operator==(const PinnedAllocator<Other>& other) const noexcept {
    return kind_ == other.kind();
  }
  template <class Other>
  bool operator!=(const PinnedAllocator<Other>& other) const noexcept {
    return kind_ != other.kind();
  }

 private:
  MemoryKind kind_ = MemoryKind::page_locked;
};

// Page-locks the caller's memory, which must neither move nor be freed while this lives.
class ScopedPin {
 public:
  ScopedPin() = default;
  ScopedPin(void* address, std::size_t bytes) {
    if (bytes == 0) return;
    detail::throw_if_failed(outboard_pin(address, bytes));
    address_.reset(address);
  }
  // A writable container or view, from its first element to its last.
  template <class Source, class T = detail::Element<Source>,
            std::enable_if_t<!std::is_const_v<T>, int> = 0>
  explicit ScopedPin(Source&& source) : ScopedPin(spanning(detail::view_of(source))) {}

  // False without a device.
  bool is_page_locked() const { return detail::is_page_locked(address_.get()); }

 private:
  struct Unpin {
    void operator()(void* address) const noexcept { outboard_unpin(address); }
  };

  template <class T>
  static ScopedPin spanning(MatrixView<T> a) {
    const Index count = a.empty() ? 0 : (a.columns() - 1) * a.stride() + a.rows();
    return {a.data(), static_cast<std::size_t>(count) * sizeof(T)};
  }
  template <class T>
  static ScopedPin spanning(RowMajorView<T> a) {
    return spanning(transposed(a));
  }
  template <class T>
  static ScopedPin spanning(VectorView<T> x) {
    return spanning(detail::as_row(x));
  }

  std::unique_ptr<void, Unpin> address_;
};

}  // namespace v1
}  // namespace outboard
