// The loader's list of objects. It needs libc alone.
#pragma once

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

namespace outboard {

// glibc leaves the list locked for good in a child that is forked while another thread reads it. So
// a fork waits for our readers, and they for it. Either may be held up by a thread that needs the
// other, so neither waits for ever.
class ListReading {
 public:
  ListReading() {
    if (depth_++ > 0) return;
    // Before glibc 2.34, pthread_once is not in libc. Threads that race here do no harm.
    if (!watches_forks_) {
      pthread_atfork(
          before_fork, [] { --forks_; }, in_child);
      watches_forks_ = true;
    }
    for (int naps = 0; ++readers_, forks_ > 0 && naps < most_naps; ++naps) {
      --readers_;
      usleep(nap_microseconds);
    }
  }
  ~ListReading() {
    if (--depth_ == 0) --readers_;
  }
  ListReading(const ListReading&) = delete;
  ListReading& operator=(const ListReading&) = delete;

 private:
  static constexpr int nap_microseconds = 100;
  static constexpr int most_naps = 10000;

  static void before_fork() {
    ++forks_;
    for (int naps = 0; readers_ > 0 && naps < most_naps; ++naps) usleep(nap_microseconds);
  }

  static void in_child() {
    forks_ = 0;
    readers_ = 0;
  }

  static inline std::atomic<bool> watches_forks_ = false;
  static inline std::atomic<int> readers_ = 0;
  static inline std::atomic<int> forks_ = 0;
  static inline thread_local int depth_ = 0;
};

// Visits the objects in the order they were loaded, until `visit` returns true. None is unloaded
// meanwhile. `visit` must not call dlopen or dlsym.
template <typename Visit>
void each_object(Visit visit) {
  const ListReading reading;
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t,
                     void* context) { return (*static_cast<Visit*>(context))(*info) ? 1 : 0; },
                  &visit);
}

// How many objects have ever been loaded.
inline std::uint64_t load_count() {
  std::uint64_t count = 0;
  each_object([&](const dl_phdr_info& info) {
    count = info.dlpi_adds;
    return true;
  });
  return count;
}

}  // namespace outboard
