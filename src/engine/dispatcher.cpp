#include "engine/dispatcher.hpp"

#include <fmt/format.h>

#include <cfenv>
#include <cstdio>

#include "devices/catalog.hpp"
#include "engine/calibration.hpp"
#include "host/host_blas.hpp"
#include "plan/threshold.hpp"
#include "system/shield.hpp"
#include "system/stopwatch.hpp"

namespace outboard {

Dispatcher::Dispatcher(const Settings& settings, Ledger* ledger)
    : settings_(settings),
      ledger_(ledger),
      accelerator_(preferred_device(settings.devices), settings),
      idle_(settings.offload == Offload::never) {}

void Dispatcher::run(const Call& call, const Library& library,
                     const std::function<void()>& original) {
  const Stopwatch watch;
  const Decision decision = decide(call, library);
  Outcome outcome;
  if (!decision.stays) outcome = decision.offloader->run(call, library, decision.host_share);
  if (decision.stays || outcome.untouched) outcome.host_seconds = seconds_of(original);

  if (decision.model) learn(call, library, decision, outcome);
  if (ledger_ == nullptr) return;
  if (outcome.setback) ledger_->problem.set_once(outcome.message);
  ledger_->count(call.function(), decision.stays ? decision.stays : outcome.setback,
                 watch.elapsed(), outcome.traffic.to_device, outcome.traffic.from_device);
}

Dispatcher::Decision Dispatcher::decide(const Call& call, const Library& library) {
  if (call.empty()) return {Reason::empty};
  if (settings_.offload == Offload::never) return {Reason::offload_off};
  const bool forced = settings_.offload == Offload::always;
  if (!forced && saturating_product(call.c.rows, call.c.columns, call.depth()) < smallest_work) {
    return {Reason::too_small};
  }
  if (call.output_overlaps_input()) return {Reason::overlap};
  if (!forced && std::fegetround() != FE_TONEAREST) return {Reason::rounding};

  const Shield shield;
  if (settings_.host_share == 1.0) return {Reason::host_share};
  Decision decision = forced ? Decision{.offloader = accelerator_.ready(std::nullopt)}
                             : decide_by_cost(call, library);
  if (ledger_ != nullptr) ledger_->device.set_once(accelerator_.status().name);
  if (decision.stays) return decision;
  if (decision.offloader == nullptr) return unusable_device();
  if (settings_.host_share) decision.host_share = *settings_.host_share;
  return decision;
}

// Knowledge is bought in order of its price, and only while the device still looks better: first
// the host's rate, then the device's start, then the device's own rates.
Dispatcher::Decision Dispatcher::decide_by_cost(const Call& call, const Library& library) {
  while (true) {
    const Accelerator::Status device = accelerator_.status();
    if (device.unusable) return unusable_device();
    Decision decision = weigh(call, library, device);
    if (decision.stays) return decision;
    if (try_host_rate(call, library)) continue;
    {
      const std::lock_guard lock(mutex_);
      // A call too small for a trial is its own trial.
      if (!experience_[&library].knows_host(call.precision())) {
        decision.stays = device.started() ? Reason::host_faster : Reason::start_not_repaid;
        return decision;
      }
    }
    // The thread that is starting the device needs the loader's lock, which this one may hold.
    if (accelerator_.starting()) return {Reason::device_busy};
    decision.offloader = accelerator_.ready(call.precision());
    if (decision.offloader == nullptr || device.measured_flops[call.precision()] == 0) continue;
    const std::lock_guard lock(mutex_);
    backlog_ += decision.booked_seconds;
    return decision;
  }
}

Dispatcher::Decision Dispatcher::weigh(const Call& call, const Library& library,
                                       const Accelerator::Status& device) {
  const std::optional<Demand> demand = demand_of(call, device.memory);
  if (!demand) return {Reason::device_full};
  const std::lock_guard lock(mutex_);
  Experience& experience = experience_[&library];
  const Estimate model =
      estimate(*demand, call.precision(), experience.host_flops(call.precision()), device.rates);
  const Estimate expected = experience.corrected(call, model);

  Decision decision{.model = model};
  if (!experience.choose_device(call, model)) {
    decision.stays = Reason::host_faster;
  } else if (!device.started() && !repays_start(expected.host - expected.device, missed_savings_,
                                                device.rates.start_seconds)) {
    decision.stays = Reason::start_not_repaid;
  } else if (backlog_ > 0 && backlog_ + expected.device > expected.host) {
    decision.stays = Reason::device_busy;
  } else {
    decision.host_share = experience.choose_share(call, model);
    decision.booked_seconds = expected.device;
  }
  return decision;
}

bool Dispatcher::try_host_rate(const Call& call, const Library& library) {
  std::unique_lock lock(mutex_);
  const std::int64_t order = experience_[&library].useful_trial(call);
  lock.unlock();
  if (order == 0) return false;
  try {
    const TrialProduct trial(call.precision(), order);
    // A library's first call sets up its threads and buffers, so the smallest trial runs twice.
    if (order == Experience::smallest_trial) compute_on_host(library, trial.call());
    const double seconds = seconds_of([&] { compute_on_host(library, trial.call()); });
    lock.lock();
    experience_[&library].note_host_rate(call.precision(), trial.call().flops(), seconds);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

Dispatcher::Decision Dispatcher::unusable_device() {
  const Accelerator::Status device = accelerator_.status();
  const bool named = !settings_.devices.empty();
  if (!idle_.exchange(true) && named && device.unusable == Reason::no_device) {
    const std::string warning =
        fmt::format("outboard: cannot use device {}: {}; all calls stay on the host\n",
                    settings_.devices.front().id(), device.problem);
    std::fputs(warning.c_str(), stderr);
  }
  if (ledger_ != nullptr) ledger_->problem.set_once(device.problem);
  return {device.unusable};
}

void Dispatcher::learn(const Call& call, const Library& library, const Decision& decision,
                       const Outcome& outcome) {
  const Shield shield;
  const std::lock_guard lock(mutex_);
  Experience& experience = experience_[&library];
  if (decision.stays) {
    experience.note_host(call, outcome.host_seconds);
    if (decision.stays == Reason::start_not_repaid) {
      missed_savings_ += std::max(0.0, outcome.host_seconds - decision.model->device);
    }
    return;
  }
  // Rounding must not leave a trace of backlog behind.
  backlog_ = backlog_ - decision.booked_seconds < 1e-9 ? 0 : backlog_ - decision.booked_seconds;
  if (outcome.setback) return;
  experience.note_device(call, *decision.model, outcome.device_seconds, decision.host_share,
                         outcome.host_seconds);
}

void Dispatcher::before_fork() {
  mutex_.lock();
  accelerator_.before_fork();
}

void Dispatcher::after_fork(bool in_child) {
  accelerator_.after_fork(in_child);
  mutex_.unlock();
}

}  // namespace outboard
