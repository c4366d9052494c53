#include "engine/accelerator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "devices/catalog.hpp"
#include "engine/calibration.hpp"
#include "engine/rate_cache.hpp"
#include "system/stopwatch.hpp"
#include "system/threads.hpp"

namespace outboard {
namespace {

DeviceChoice as_set(DeviceChoice choice, const Settings& settings) {
  choice.double_emulation = settings.double_emulation;
  return choice;
}

}  // namespace

Accelerator::Accelerator(DeviceChoice choice, const Settings& settings)
    : choice_(as_set(std::move(choice), settings)),
      rank_(settings.rank),
      memory_cap_(settings.max_memory),
      threads_(settings.threads) {
  status_.memory = settings.max_memory;
}

Accelerator::Status Accelerator::status() {
  std::unique_lock lock(status_mutex_);
  if (status_.started() && !status_.unusable && !offloader_->failure().empty()) {
    status_.unusable = Reason::device_failed;
    status_.problem = offloader_->failure();
  }
  if (looked_) return status_;
  // Loading the plug-in takes the loader's lock, which a thread that waits for ours may hold.
  lock.unlock();
  try {
    const DeviceForecast forecast = load_plugin(choice_.kind).forecast(choice_);
    const DeviceRates rates = expected_rates(forecast.identity, forecast.rates, std::time(nullptr));
    lock.lock();
    if (!looked_) {
      identity_ = forecast.identity;
      status_.rates = rates;
      status_.solver = forecast.solver;
      builds_.open(forecast.identity, forecast.builds);
    }
  } catch (const std::exception& error) {
    give_up(Reason::no_device, error.what());
    lock.lock();
  }
  looked_ = true;
  return status_;
}

Offloader* Accelerator::ready(std::optional<Precision> to_measure, bool needs_solver) {
  if (status().unusable) return nullptr;
  touched_ = true;
  const std::lock_guard lock(start_mutex_);
  const Status now = status();
  if (now.unusable) return nullptr;
  const bool unmeasured = to_measure && now.measured_flops[*to_measure] == 0;
  const bool untried_solver = needs_solver && !now.solver_started && now.no_solver.empty();
  starting_ = !offloader_ || unmeasured || untried_solver;
  try {
    if (!offloader_) start();
    if (unmeasured) measure(*to_measure);
    if (untried_solver) start_solver();
  } catch (const std::exception& error) {
    give_up(offloader_ ? Reason::device_failed : Reason::no_device, error.what());
  }
  starting_ = false;
  const Status after = status();
  return after.unusable || (needs_solver && !after.solver_started) ? nullptr : offloader_.get();
}

void Accelerator::start() {
  const Stopwatch watch;
  const SignalsBlocked blocked;
  std::unique_ptr<Device> device = load_plugin(choice_.kind).start(choice_);
  const DeviceDescription description = device->describe();
  name_ = fmt::format("{} ({})", description.name, choice_.id());
  if (choice_.double_emulation != DoubleEmulation::never) {
    const std::string& obstacle = description.obstacle_to_emulation;
    name_ += obstacle.empty() ? " with double emulation"
                              : " without double emulation (" + obstacle + ')';
  }
  own_part_ = description.total_memory / choice_.sharers;
  free_at_start_ = device->free_memory();
  offloader_ = std::make_unique<Offloader>(std::move(device), staging_threads(), own_part_);
  apply_memory_cap();
  start_seconds_ = watch.seconds();
  const std::lock_guard lock(status_mutex_);
  status_.name = name_;
  status_.has_double = description.has_double;
  status_.shares_memory = description.shares_memory;
  started_ = offloader_.get();
}

int Accelerator::staging_threads() const {
  return Settings{.threads = threads_, .rank = rank_}.staging_threads();
}

void Accelerator::apply_memory_cap() {
  std::int64_t usable = memory_cap_;
  if (offloader_) {
    const std::int64_t cap = std::min(usable, own_part_);
    offloader_->exclusively([&](Device&, Queues&, Stager&, Workspace& room) { room.set_cap(cap); });
    usable = std::min(cap, free_at_start_);
  }
  const std::lock_guard lock(status_mutex_);
  status_.memory = usable;
}

// In a forked child, which finds the device unusable, the start's lock may be held for good.
void Accelerator::set_memory_cap(std::int64_t bytes) {
  memory_cap_ = bytes;
  if (status().unusable) return;
  const std::lock_guard lock(start_mutex_);
  apply_memory_cap();
}

void Accelerator::set_threads(int threads) {
  if (threads_.exchange(threads) == threads || status().unusable) return;
  const std::lock_guard lock(start_mutex_);
  if (!offloader_) return;
  offloader_->exclusively(
      [&](Device&, Queues&, Stager& stager, Workspace&) { stager.set_threads(staging_threads()); });
}

void Accelerator::start_solver() {
  Reason reason = Reason::unsupported;
  try {
    const SignalsBlocked blocked;
    offloader_->start_solver();
  } catch (const Declined& declined) {
    no_solver_ = declined.what();
    reason = declined.reason();
  } catch (const VendorOutOfMemory& error) {
    no_solver_ = error.what();
    reason = Reason::device_full;
  }
  const std::lock_guard lock(status_mutex_);
  status_.no_solver = no_solver_;
  status_.no_solver_reason = reason;
  status_.solver_started = no_solver_.empty();
}

void Accelerator::measure(Precision precision) {
  const Stopwatch watch;
  Status now = status();
  const bool is_first = !link_measured_;
  if (is_first) link_measured_ = measure_link(*offloader_, now.rates);
  // Building gemm's kernels is counted apart from the start.
  const std::size_t gemm = Function{Routine::gemm, precision}.index();
  const double before_building = build_seconds(gemm) > 0 ? watch.seconds() : HUGE_VAL;
  // A rate of next to nothing, once remembered, keeps later programs from starting it in vain.
  const double flops =
      offloader_->has(precision) ? measure_device_flops(*offloader_, precision) : lacking_precision;
  if (flops > lacking_precision) note_built(gemm);
  if (flops > 0) now.rates.flops[precision] = flops;
  now.measured_flops[precision] = now.rates.flops[precision];
  if (is_first)
    now.rates.start_seconds = start_seconds_ + std::min(watch.seconds(), before_building);
  if (link_measured_ && flops > 0) pool_with_earlier(now.rates, precision);
  const std::lock_guard lock(status_mutex_);
  status_.rates = now.rates;
  status_.measured_flops = now.measured_flops;
}

// An earlier, better measurement stands, since a busy moment must not put the device out of the
// running. But under the user's limits, or a rank's, it would promise too much.
void Accelerator::pool_with_earlier(DeviceRates& rates, Precision precision) const {
  DeviceRates measured = rates;
  measured.flops = {};
  measured.flops[precision] = rates.flops[precision];
  if (rank_ || threads_ != 0 || memory_cap_ != Settings{}.max_memory) {
    renew_rates(identity_, measured, std::time(nullptr));
    return;
  }
  const DeviceRates best = remember_rates(identity_, measured, std::time(nullptr));
  rates.latency_seconds = best.latency_seconds;
  rates.upload = best.upload;
  rates.download = best.download;
  rates.flops[precision] = best.flops[precision];
}

void Accelerator::give_up(Reason reason, const std::string& problem) {
  const std::lock_guard lock(status_mutex_);
  if (status_.unusable) return;
  status_.unusable = reason;
  status_.problem = problem_ = problem;
}

void Accelerator::after_fork(bool lost) {
  if (lost && !status_.unusable) status_.unusable = Reason::forked;
  if (lost) started_ = nullptr;
  status_mutex_.unlock();
}

}  // namespace outboard
