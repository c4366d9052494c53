#include "engine/array_pool.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "system/host_description.hpp"
#include "system/integers.hpp"
#include "system/shield.hpp"
#include "system/workers.hpp"

namespace outboard {
namespace {

constexpr std::int64_t huge_page = huge_page_bytes;

bool may_be_ours(const void* address) {
  return address != nullptr && reinterpret_cast<std::uintptr_t>(address) % huge_page == 0;
}

}  // namespace

bool ArrayPool::Block::holds(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  return std::less_equal<>{}(pages.data(), byte) && std::less<>{}(byte, pages.data() + bytes);
}

void ArrayPool::Block::unlock() noexcept {
  if (locker == nullptr) return;
  const Shield shield;
  std::exchange(locker, nullptr)->exclusively([&](Device& device, auto&...) {
    device.unpin(pages.data());
  });
}

std::byte* ArrayPool::allocate(std::int64_t bytes, bool cleared) noexcept {
  if (bytes < least_bytes || bytes > limit_) return nullptr;
  const std::int64_t capacity = round_up(bytes, huge_page);
  std::unique_lock lock(mutex_);
  const auto idle = std::ranges::find_if(blocks_, [&](const Block& block) {
    return block.idle() && is_close_fit(block.capacity, capacity);
  });
  if (idle != blocks_.end()) {
    idle->bytes = bytes;
    lock.unlock();
    std::byte* data = idle->pages.data();
    run_tasks(cleared ? capacity / huge_page : 0, threads_,
              [&](std::int64_t task) { std::memset(data + task * huge_page, 0, huge_page); });
    return data;
  }
  try {
    if (!make_room(capacity)) return nullptr;
    // Its pages are made at once, and the system would kill the process rather than refuse them.
    if (capacity > host_free_memory() / 2) {
      lock.unlock();
      release_idle();
      return nullptr;
    }
    Block& block = blocks_.emplace_back(capacity);
    block.bytes = bytes;
    block.pages.set_inherited(true);
    lock.unlock();
    block.pages.page_in(threads_);
    return block.pages.data();
  } catch (const std::exception&) {
    return nullptr;
  }
}

// The blocks that have been idle longest make way, but only if that is enough.
bool ArrayPool::make_room(std::int64_t capacity) {
  std::int64_t room = limit_ - capacity;
  for (const Block& block : blocks_) room -= block.idle() ? 0 : block.capacity;
  if (room < 0) return false;
  blocks_.remove_if(
      [&](const Block& block) { return block.idle() && (room -= block.capacity) < 0; });
  return true;
}

ArrayPool::Blocks::iterator ArrayPool::find(const void* address) {
  return std::ranges::find_if(blocks_, [&](const Block& block) { return block.holds(address); });
}

std::int64_t ArrayPool::bytes_at(const void* address) {
  if (!may_be_ours(address)) return 0;
  const std::lock_guard lock(mutex_);
  const auto block = find(address);
  return block == blocks_.end() ? 0 : block->bytes;
}

bool ArrayPool::free(const void* address) noexcept {
  if (!may_be_ours(address)) return false;
  const std::lock_guard lock(mutex_);
  const auto block = find(address);
  if (block == blocks_.end()) return false;
  block->bytes = 0;
  if (block->spoiled) {
    blocks_.erase(block);
  } else {
    blocks_.splice(blocks_.begin(), blocks_, block);
  }
  return true;
}

bool ArrayPool::release_idle() noexcept {
  const std::lock_guard lock(mutex_);
  return blocks_.remove_if(std::mem_fn(&Block::idle)) > 0;
}

void ArrayPool::lock(const Matrix& operand, Offloader& offloader) {
  if (operand.bytes() < least_bytes / 4) return;
  const Shield shield;
  const std::lock_guard lock(mutex_);
  const auto block = find(operand.data);
  if (block == blocks_.end() || block->locker != nullptr || block->spoiled) return;
  // A small part of an array would not repay locking all of it.
  if (operand.bytes() < block->bytes / 4) return;
  try {
    offloader.exclusively([&](Device& device, auto&...) {
      device.verify();
      device.pin(block->pages.data(), block->capacity);
    });
    block->locker = &offloader;
  } catch (const DeviceError&) {
    block->spoiled = true;  // it is staged, like any other
  }
}

bool ArrayPool::is_locked(const void* address) {
  if (!enabled()) return false;
  const std::lock_guard lock(mutex_);
  const auto block = find(address);
  return block != blocks_.end() && block->locker != nullptr;
}

void ArrayPool::before_fork() {
  mutex_.lock();
  blocks_.remove_if(std::mem_fn(&Block::idle));
  for (Block& block : blocks_) {
    block.unlock();
    block.spoiled = true;
  }
}

}  // namespace outboard
