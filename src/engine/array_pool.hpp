// Memory for a program's large arrays. Since we see each come and go, it can be reused without page
// faults, and stay page-locked from its first offloaded call on.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "engine/offloader.hpp"
#include "memory/host_memory.hpp"
#include "settings/settings.hpp"

namespace outboard {

// Any thread may call any member.
class ArrayPool {
 public:
  static constexpr std::int64_t least_bytes = 2 * huge_page_bytes;

  // Arrays and idle blocks together stay within `settings.array_pool` bytes. Counting the threads
  // reads /proc, which a pool that is off need not wait for.
  explicit ArrayPool(const Settings& settings)
      : limit_(settings.array_pool), threads_(enabled() ? settings.staging_threads() : 1) {}

  bool enabled() const { return limit_ > 0; }

  // Null for a small array, or when there is no room.
  std::byte* allocate(std::int64_t bytes, bool cleared) noexcept;
  // Those that `allocate` gave at this address. Zero for any other, which is quickly told.
  std::int64_t bytes_at(const void* address);
  // False, likewise, if it is not ours.
  bool free(const void* address) noexcept;
  // Gives the idle blocks back to the system, and says whether there were any.
  bool release_idle() noexcept;

  // Page-locks the array that holds this operand, if it is one of ours.
  void lock(const Matrix& operand, Offloader& offloader);
  bool is_locked(const void* address);

  // fork would copy locked pages at once, so this unlocks all, and may wait for a call to end.
  void before_fork();
  void after_fork() { mutex_.unlock(); }

 private:
  struct Block {
    explicit Block(std::int64_t size) : pages(size), capacity(size) {}
    ~Block() { unlock(); }

    bool idle() const { return bytes == 0; }
    bool holds(const void* address) const;
    void unlock() noexcept;

    HostMemory pages;
    std::int64_t capacity;
    std::int64_t bytes = 0;  // of its array; zero while it is idle
    Offloader* locker = nullptr;
    // After a fork its pages are shared or split, and slow both to lock and to write.
    bool spoiled = false;
  };
  using Blocks = std::list<Block>;

  Blocks::iterator find(const void* address);
  bool make_room(std::int64_t capacity);

  const std::int64_t limit_;
  const int threads_;
  std::mutex mutex_;  // taken before an offloader's
  Blocks blocks_;     // those freed last come first
};

}  // namespace outboard
