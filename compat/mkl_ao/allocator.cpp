// mkl_malloc and its family. All four are here, so that none is mixed with a real MKL's.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "mkl_service.h"
#include "outboard/outboard.h"
#include "overseer.hpp"
#include "switches.hpp"

namespace outboard::mkl_ao {
namespace {

constexpr std::size_t least_alignment = 64;
// A smaller array gains nothing from being page-locked, and must not start a device.
constexpr std::size_t least_registered_bytes = std::size_t{1} << 20;

// Lies just before the address that the program gets.
struct Allocation {
  void* start;
  std::size_t bytes;
  std::size_t alignment;
  bool registered;
};

Allocation& allocation_of(void* address) {
  return static_cast<Allocation*>(address)[-1];
}

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  std::size_t room = 0;
  if (__builtin_add_overflow(bytes, alignment + sizeof(Allocation), &room)) return nullptr;
  void* start = nullptr;
  const bool registered = bytes >= least_registered_bytes && switches().registers_memory &&
                          offload_is_on() &&
                          outboard_allocate(OUTBOARD_PAGE_LOCKED, room, &start) == OUTBOARD_SUCCESS;
  if (!registered) start = std::malloc(room);
  if (start == nullptr) return nullptr;
  void* address = static_cast<Allocation*>(start) + 1;
  std::align(alignment, bytes, address, room);
  allocation_of(address) = {start, bytes, alignment, registered};
  return address;
}

}  // namespace
}  // namespace outboard::mkl_ao

namespace ao = outboard::mkl_ao;

void* MKL_malloc(size_t bytes, int alignment) {
  const bool valid = alignment > 0 && std::has_single_bit(static_cast<unsigned>(alignment));
  return ao::allocate_aligned(bytes,
                              std::max<std::size_t>(valid ? alignment : 0, ao::least_alignment));
}

void* MKL_calloc(size_t count, size_t bytes, int alignment) {
  std::size_t total = 0;
  if (__builtin_mul_overflow(count, bytes, &total)) return nullptr;
  void* address = MKL_malloc(total, alignment);
  return address == nullptr ? nullptr : std::memset(address, 0, total);
}

void* MKL_realloc(void* address, size_t bytes) {
  if (address == nullptr) return MKL_malloc(bytes, 0);
  const ao::Allocation old = ao::allocation_of(address);
  void* moved = nullptr;
  if (bytes > 0) {
    moved = ao::allocate_aligned(bytes, old.alignment);
    if (moved == nullptr) return nullptr;
    std::memcpy(moved, address, std::min(bytes, old.bytes));
  }
  MKL_free(address);
  return moved;
}

void MKL_free(void* address) {
  if (address == nullptr) return;
  const ao::Allocation allocation = ao::allocation_of(address);
  if (allocation.registered) {
    outboard_free(allocation.start);
  } else {
    std::free(allocation.start);
  }
}
