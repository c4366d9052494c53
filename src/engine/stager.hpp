// Pinned slots, and the threads that copy between them and the program's memory.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "memory/host_memory.hpp"
#include "memory/prefault.hpp"
#include "system/cores.hpp"
#include "system/stopwatch.hpp"

namespace outboard {

enum class Direction : std::uint8_t { up, down };

// Only one thread at a time may call it.
class Stager {
 public:
  static constexpr std::int64_t most_slots = 32;  // each way

  // `threads` includes the caller.
  Stager(Device& device, int threads);
  ~Stager();

  // Between transfers. The slots stay as they are.
  void set_threads(int threads);

  // The slots each way, numbered from 0.
  std::int64_t slots() const { return slots_; }
  std::int64_t pinned_bytes() const;
  // All of the slots, which may be put to other uses while no transfer is under way.
  std::span<std::byte> memory() const {
    return {memory_.data(), static_cast<std::size_t>(pinned_bytes())};
  }

  // A slot, viewed with the shape of `like`.
  Matrix view(Direction direction, std::int64_t slot, const Matrix& like) const;

  // Has a worker fill the slot from `host`, or empty it there.
  void start(Direction direction, std::int64_t slot, const Matrix& host, Part part);
  bool busy(Direction direction, std::int64_t slot) const;

  // From here to `end`, copies of this many bytes in all will be started.
  void begin(std::int64_t bytes);
  // Returns once every copy that was started is finished.
  void end();

  // Whether threads are so few that the caller's core is needed for copies too.
  bool short_handed() const;

  // Does one waiting copy on this thread, unless workers are plenty. False if it did none.
  bool help();

  // While one exists, the workers page in the outputs between their copies.
  class Paging {
   public:
    Paging(Stager& stager, const FreshOutputs& outputs);
    ~Paging() { stager_.prefault_.end(); }
    Paging(const Paging&) = delete;
    Paging& operator=(const Paging&) = delete;

   private:
    Stager& stager_;
  };

 private:
  static constexpr std::int64_t most_shares = 16;  // of a job
  static constexpr std::int64_t ring_size = most_slots * most_shares;

  // A share is a range of its columns.
  struct alignas(64) Job {
    Matrix to;
    Matrix from;
    Part part = Part::all;
    std::int64_t shares = 0;
    std::atomic<std::int64_t> begun = 0;
    std::atomic<std::int64_t> unfinished = 0;
  };

  // A ring with a job for each share that no worker has taken. It cannot overflow, since a slot has
  // one job at a time.
  struct Lane {
    std::array<Job, most_slots> jobs;
    std::array<std::atomic<Job*>, ring_size> started{};
    alignas(64) std::atomic<std::int64_t> posted = 0;
    alignas(64) std::atomic<std::int64_t> taken = 0;
  };

  Lane& lane(Direction direction) { return lanes_[static_cast<std::size_t>(direction)]; }
  void stop_workers();
  void keep_workers_off_this_core();
  void wake(std::int64_t workers);
  bool sharing() const;
  bool has_work() const;
  bool run_one();
  void work(bool pages_first);

  std::array<Lane, 2> lanes_;
  std::int64_t slots_;
  PinnedMemory memory_;
  Prefault prefault_;
  const CoreMask cores_ = process_affinity();
  int avoided_core_ = -1;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> active_ = false;     // a new copy wakes workers
  std::atomic<std::int64_t> bytes_ = 0;  // of this call
  const Stopwatch age_;
  std::atomic<double> crowded_until_ = 0;  // an age
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace outboard
