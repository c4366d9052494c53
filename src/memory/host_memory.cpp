#include "memory/host_memory.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace outboard {

HostMemory::HostMemory(std::int64_t bytes)
    : mapped_bytes_(bytes + huge_page_bytes),
      mapping_(mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0)) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  madvise(mapping_, mapped_bytes_, MADV_HUGEPAGE);
  madvise(mapping_, mapped_bytes_, MADV_DONTFORK);
  void* start = mapping_;
  std::size_t space = mapped_bytes_;
  data_ = static_cast<std::byte*>(std::align(huge_page_bytes, bytes, start, space));
}

HostMemory::~HostMemory() {
  munmap(mapping_, mapped_bytes_);
}

}  // namespace outboard
