#include "memory/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

namespace outboard {

HostMemory::HostMemory(std::int64_t bytes)
    : mapped_bytes_(std::cmp_less(bytes, huge_page_bytes) ? std::max<std::int64_t>(bytes, 1)
                                                          : bytes + huge_page_bytes),
      mapping_(mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0)) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  set_inherited(false);
  data_ = static_cast<std::byte*>(mapping_);
  if (mapped_bytes_ < huge_page_bytes) return;
  madvise(mapping_, mapped_bytes_, MADV_HUGEPAGE);
  void* start = mapping_;
  std::size_t space = mapped_bytes_;
  data_ = static_cast<std::byte*>(std::align(huge_page_bytes, bytes, start, space));
}

void HostMemory::set_inherited(bool inherited) const {
  madvise(mapping_, mapped_bytes_, inherited ? MADV_DOFORK : MADV_DONTFORK);
}

HostMemory::~HostMemory() {
  munmap(mapping_, mapped_bytes_);
}

}  // namespace outboard
