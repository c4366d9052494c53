#include "engine/stager.hpp"

#include <algorithm>

#include "memory/copy.hpp"
#include "plan/spinning.hpp"
#include "plan/tiling.hpp"
#include "system/threads.hpp"

namespace outboard {
namespace {

// Less than this takes the caller less time to copy than the workers take to wake.
constexpr std::int64_t bytes_worth_workers = 1 << 20;
// Up to this much, a call is mostly the wait for its first and last copies, so workers share each.
constexpr std::int64_t most_brief_bytes = 128 << 20;
// Up to this much, sharing pays only while the workers keep their cores, since it adds chances to
// lose one in the middle of a copy. In a longer call it gains nothing.
constexpr std::int64_t most_middling_bytes = 512 << 20;
// A worker that takes this long over a share, or twice that over a whole copy, has lost its core,
// usually to a spinning thread of the host's BLAS.
constexpr double held_up_seconds = 1.5e-3;
constexpr std::int64_t share_bytes = 64 << 10;

// An idle worker watches for the next copy this long before it sleeps. In a long call, any longer
// uses up its share of a core on which one of the host BLAS's threads is spinning, as they do after
// each call.
double watch_seconds(bool sharing) {
  return sharing ? 100e-6 : 20e-6;
}

// With more workers than this, the caller's time is better spent keeping the device fed.
constexpr std::size_t few_workers = 4;

}  // namespace

Stager::Stager(Device& device, int threads)
    : slots_(std::clamp<std::int64_t>(std::int64_t{2} * threads, 4, most_slots)),
      memory_(device, pinned_bytes()) {
  set_threads(threads);
}

void Stager::set_threads(int threads) {
  stop_workers();
  try {
    // More workers than slots would have nothing to do.
    while (std::ssize(workers_) + 1 < std::min<std::int64_t>(threads, slots_)) {
      // Copies need only half of the workers to use all of the memory's bandwidth.
      const bool pages_first = workers_.size() % 2 == 1;
      workers_.push_back(start_thread([this, pages_first] { work(pages_first); }));
    }
  } catch (const std::system_error&) {
    // At the limit on threads, those that did start are enough; so is the caller alone.
  }
}

Stager::~Stager() {
  stop_workers();
}

void Stager::stop_workers() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
  stopping_ = false;
  avoided_core_ = -1;
}

std::int64_t Stager::pinned_bytes() const {
  return 2 * slots_ * slot_bytes;
}

Matrix Stager::view(Direction direction, std::int64_t slot, const Matrix& like) const {
  const std::int64_t index = static_cast<std::int64_t>(direction) * slots_ + slot;
  return {memory_.data() + index * slot_bytes, like.rows, like.columns, like.rows, like.precision};
}

bool Stager::sharing() const {
  return bytes_ <= most_brief_bytes ||
         (bytes_ <= most_middling_bytes && age_.seconds() > crowded_until_);
}

void Stager::start(Direction direction, std::int64_t slot, const Matrix& host, Part part) {
  Lane& own = lane(direction);
  Job& job = own.jobs[slot];
  const Matrix pinned = view(direction, slot, host);
  job.to = direction == Direction::up ? pinned : host;
  job.from = direction == Direction::up ? host : pinned;
  job.part = part;
  const std::int64_t limit = active_ && sharing() ? std::min(host.columns, most_shares) : 1;
  const std::int64_t shares = std::clamp<std::int64_t>(host.bytes() / share_bytes, 1, limit);
  job.begun = 0;
  job.unfinished = job.shares = shares;
  const std::int64_t posted = own.posted;
  for (std::int64_t share = 0; share < shares; ++share)
    own.started[(posted + share) % ring_size].store(&job, std::memory_order_relaxed);
  own.posted = posted + shares;
  if (active_) wake(shares);
}

void Stager::wake(std::int64_t workers) {
  const std::int64_t asleep = sleepers_;
  if (asleep == 0) return;
  // Taking the lock waits out a worker that has checked for work but is not yet asleep.
  { const std::lock_guard lock(mutex_); }
  if (workers >= asleep) return wake_.notify_all();
  for (; workers > 0; --workers) wake_.notify_one();
}

bool Stager::busy(Direction direction, std::int64_t slot) const {
  return lanes_[static_cast<std::size_t>(direction)].jobs[slot].unfinished > 0;
}

// When no core is idle, a woken thread tends to land on its waker's, where it would hold up the one
// thread that feeds the device.
void Stager::keep_workers_off_this_core() {
  const int core = sched_getcpu();
  if (core == avoided_core_) return;
  avoided_core_ = core;
  CoreMask others = cores_;
  if (CPU_COUNT_S(sizeof others, others.data()) > 1) CPU_CLR_S(core, sizeof others, others.data());
  for (std::thread& worker : workers_) {
    pthread_setaffinity_np(worker.native_handle(), sizeof others, others.data());
  }
}

void Stager::begin(std::int64_t bytes) {
  bytes_ = bytes;
  active_ = bytes >= bytes_worth_workers;
  if (active_) keep_workers_off_this_core();
}

Stager::Paging::Paging(Stager& stager, const FreshOutputs& outputs) : stager_(stager) {
  stager.prefault_.begin(outputs);
  if (!stager.prefault_.pending()) return;
  stager.keep_workers_off_this_core();
  stager.wake(most_slots);
}

void Stager::end() {
  for (const Lane& each : lanes_) {
    for (const Job& job : each.jobs) {
      while (job.unfinished > 0) {
        if (!run_one()) std::this_thread::yield();
      }
    }
  }
  active_ = false;
}

bool Stager::short_handed() const {
  return workers_.size() < few_workers;
}

bool Stager::help() {
  return (!active_ || short_handed()) && run_one();
}

bool Stager::has_work() const {
  return std::any_of(lanes_.begin(), lanes_.end(),
                     [](const Lane& each) { return each.taken < each.posted; });
}

// Uploads come first: the device can do nothing until they arrive.
bool Stager::run_one() {
  for (Lane& each : lanes_) {
    for (std::int64_t next = each.taken; next < each.posted;) {
      Job& job = *each.started[next % ring_size];  // the entry may be reused once it is taken
      if (!each.taken.compare_exchange_weak(next, next + 1)) continue;
      const auto column = [&](std::int64_t share) { return job.from.columns * share / job.shares; };
      const std::int64_t own = job.begun++;
      const Stopwatch copying;
      copy_columns(job.to, job.from, job.part, {column(own), column(own + 1)});
      if (copying.seconds() > (job.shares > 1 ? 1 : 2) * held_up_seconds)
        crowded_until_ = age_.seconds() + spinning_seconds;
      --job.unfinished;
      return true;
    }
  }
  return false;
}

void Stager::work(bool pages_first) {
  prefer_short_time_slices();
  while (true) {
    for (Stopwatch idle;
         prefault_.pending() || (active_ && idle.seconds() < watch_seconds(sharing()));) {
      if ((pages_first && prefault_.step()) || run_one() || prefault_.step()) idle = {};
      relax();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, [&] { return stopping_ || (active_ && has_work()) || prefault_.pending(); });
    --sleepers_;
    if (stopping_) return;
  }
}

}  // namespace outboard
