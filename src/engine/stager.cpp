#include "engine/stager.hpp"

#include <algorithm>

#include "memory/copy.hpp"
#include "plan/tiling.hpp"
#include "system/stopwatch.hpp"
#include "system/threads.hpp"

namespace outboard {
namespace {

// An idle worker watches for the next copy this long before it sleeps. Any longer uses up its share
// of a core on which one of the host BLAS's threads is spinning, as they do after each call.
constexpr double watch_seconds = 20e-6;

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
      const bool pages_first = workers_.size() % 3 == 2;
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

void Stager::start(Direction direction, std::int64_t slot, const Matrix& host, Part part) {
  Lane& own = lane(direction);
  Job& job = own.jobs[slot];
  const Matrix pinned = view(direction, slot, host);
  job.to = direction == Direction::up ? pinned : host;
  job.from = direction == Direction::up ? host : pinned;
  job.part = part;
  job.busy = true;
  own.started[own.posted % most_slots] = &job;
  ++own.posted;
  if (active_ && sleepers_ > 0) {
    // Taking the lock waits out a worker that has checked for work but is not yet asleep.
    { const std::lock_guard lock(mutex_); }
    wake_.notify_one();
  }
}

bool Stager::busy(Direction direction, std::int64_t slot) const {
  return lanes_[static_cast<std::size_t>(direction)].jobs[slot].busy;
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

void Stager::begin(bool wake, const Matrix& fresh_output) {
  if (wake) keep_workers_off_this_core();
  prefault_.begin(fresh_output);
  active_ = wake;
}

void Stager::page_in(const Matrix& fresh_output) {
  prefault_.begin(fresh_output);
  if (!prefault_.pending()) return;
  {
    const std::lock_guard lock(mutex_);
    active_ = true;
  }
  wake_.notify_all();
}

void Stager::end() {
  prefault_.end();
  for (const Lane& each : lanes_) {
    for (const Job& job : each.jobs) {
      while (job.busy) {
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
      Job& job = *each.started[next % most_slots];  // the entry may be reused once it is taken
      if (!each.taken.compare_exchange_weak(next, next + 1)) continue;
      copy_matrix(job.to, job.from, job.part);
      job.busy = false;
      return true;
    }
  }
  return false;
}

void Stager::work(bool pages_first) {
  prefer_short_time_slices();
  while (true) {
    for (Stopwatch idle; active_ && idle.seconds() < watch_seconds;) {
      if ((pages_first && prefault_.step()) || run_one() || prefault_.step()) idle = {};
      relax();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, [&] { return stopping_ || (active_ && (has_work() || prefault_.pending())); });
    --sleepers_;
    if (stopping_) return;
  }
}

}  // namespace outboard
