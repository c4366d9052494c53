#include "engine/dispatcher.hpp"

#include <fmt/format.h>

#include <cfenv>
#include <cstdio>
#include <utility>

#include "devices/catalog.hpp"
#include "engine/calibration.hpp"
#include "host/host_blas.hpp"
#include "plan/lapack_cost.hpp"
#include "plan/threshold.hpp"
#include "system/shield.hpp"

namespace outboard {
namespace {

std::uint64_t work_of(const Call& call) {
  return saturating_product(call.c.rows, call.c.columns, call.depth());
}

// As the interposer counts it.
std::uint64_t work_of(const LapackCall& call) {
  const bool reflects = takes(call.function.routine, Argument::k);
  const Operand& shape = !reflects ? call.a : (call.b ? call.b : call.left);
  const bool only_solves = call.factored && call.b && !reflects;
  const std::int64_t sides = takes(call.function.routine, Argument::nrhs) ? call.b.columns() : 0;
  return saturating_product(shape.rows(), shape.columns(),
                            std::max(sides, only_solves ? 0 : call.shorter_side()));
}

}  // namespace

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
  release_booking(decision);
  if (decision.stays || outcome.untouched) outcome.host_seconds = seconds_of(original);
  learn(library, decision, outcome);
  record(call.function(), decision, outcome, watch);
}

bool Dispatcher::run(const LapackCall& call, const Library& library,
                     const std::function<void(Reason)>& original) {
  const Stopwatch watch;
  const Library& host = library.arithmetic();
  // A call that was left to its caller comes straight back, by way of LAPACK's own interface.
  static thread_local std::optional<Attempt> left_to_caller;
  static_assert(std::is_trivially_destructible_v<Attempt>, "exit handlers may still call");
  const std::optional<Attempt> earlier = std::exchange(left_to_caller, std::nullopt);
  Decision decision;
  Outcome outcome;
  if (earlier && original && earlier->function.index() == call.function.index()) {
    decision = earlier->decision;
    outcome = {.setback = earlier->setback,
               .traffic = earlier->traffic,
               .device_seconds = earlier->seconds};
  } else {
    decision = decide(call, host);
    if (!decision.stays) outcome = decision.offloader->run(call);
    release_booking(decision);  // now, since the host's error handler may never come back
    if (ledger_ != nullptr) ledger_->problem.set_once(outcome.message);
  }
  const std::optional<Reason> kept = decision.stays ? decision.stays : outcome.setback;
  if (kept && !original) {
    // Not a call that may fit in LAPACK's own layout, or that NumPy may refuse by itself.
    if (outcome.setback && kept != Reason::device_full && kept != Reason::not_finite) {
      left_to_caller = {call.function, decision, *kept, outcome.traffic, outcome.device_seconds};
    }
    return false;
  }
  if (kept) outcome.host_seconds = seconds_of([&] { original(*kept); });
  learn(host, decision, outcome);
  record(call.function, decision, outcome, watch);
  return !kept;
}

void Dispatcher::record(Function function, const Decision& decision, const Outcome& outcome,
                        const Stopwatch& watch) {
  if (ledger_ == nullptr) return;
  if (outcome.setback) ledger_->problem.set_once(outcome.message);
  ledger_->count(function, decision.stays ? decision.stays : outcome.setback, watch.elapsed(),
                 outcome.traffic.to_device, outcome.traffic.from_device);
}

template <typename AnyCall>
Dispatcher::Decision Dispatcher::decide(const AnyCall& call, const Library& library) {
  constexpr bool lapack = std::is_same_v<AnyCall, LapackCall>;
  if (call.empty()) return {Reason::empty};
  if (settings_.offload == Offload::never) return {Reason::offload_off};
  const bool forced = settings_.offload == Offload::always;
  if (!forced && work_of(call) < smallest_work) return {Reason::too_small};
  if (call.output_overlaps_input()) return {Reason::overlap};
  if (!forced && std::fegetround() != FE_TONEAREST) return {Reason::rounding};

  const Shield shield;
  if constexpr (lapack) {
    const bool left_vectors = call.method() == Method::eigen && call.left;
    if (left_vectors && !accelerator_.status().solver.left_eigenvectors)
      return {Reason::unsupported};
  }
  if (!lapack && settings_.host_share == 1.0) return {Reason::host_share};
  Decision decision = forced ? Decision{.offloader = accelerator_.ready(std::nullopt, lapack)}
                             : decide_by_cost(job_of(call), library, [&](std::int64_t memory) {
                                 return demand_of(call, memory);
                               });
  if (ledger_ != nullptr) ledger_->device.set_once(accelerator_.status().name);
  if (decision.stays) return decision;
  if (decision.offloader == nullptr) return unusable_device();
  if (!lapack && settings_.host_share) decision.host_share = *settings_.host_share;
  return decision;
}

// Knowledge is bought in order of its price, and only while the device still looks better: first
// the host's rate, then the device's start, then the device's own rates.
Dispatcher::Decision Dispatcher::decide_by_cost(const Job& job, const Library& library,
                                                const DemandWithin& demand_within) {
  const auto [routine, precision] = job.function;
  for (bool pays_start = false;;) {
    const Accelerator::Status device = accelerator_.status();
    if (device.unusable || (is_lapack(routine) && !device.no_solver.empty()))
      return unusable_device();
    const std::optional<Demand> demand = demand_within(device.memory);
    if (!demand) return {Reason::device_full};
    Decision decision = weigh(job, *demand, library, device);
    if (decision.stays) return decision;
    if (try_host_rate(job, library)) continue;
    {
      const std::lock_guard lock(mutex_);
      // A call too small for a trial is its own trial.
      if (!experience_[&library].knows_host(job)) {
        decision.stays = device.started() ? Reason::host_faster : Reason::start_not_repaid;
        return decision;
      }
      pays_start = pays_start || start_seconds(job.function, device) > 0;
    }
    // The thread that is starting the device needs the loader's lock, which this one may hold.
    if (accelerator_.starting()) return {Reason::device_busy};
    decision.offloader = accelerator_.ready(precision, is_lapack(routine));
    if (decision.offloader == nullptr || device.measured_flops[precision] == 0) continue;
    const std::lock_guard lock(mutex_);
    backlog_ += decision.booked_seconds;
    if (pays_start) missed_savings_ = 0;
    if (is_lapack(routine)) used_methods_.emplace(method_of(routine), precision);
    return decision;
  }
}

double Dispatcher::start_seconds(Function function, const Accelerator::Status& device) const {
  const double own = device.started() ? 0 : device.rates.start_seconds;
  if (!is_lapack(function.routine)) return own;
  const bool used = used_methods_.contains({method_of(function.routine), function.precision});
  return own + (device.solver_started ? 0 : device.solver.start_seconds) +
         (used ? 0 : device.solver.first_use_seconds);
}

Dispatcher::Decision Dispatcher::weigh(const Job& job, const Demand& demand, const Library& library,
                                       const Accelerator::Status& device) {
  const Precision precision = job.function.precision;
  const std::lock_guard lock(mutex_);
  Experience& experience = experience_[&library];
  Estimate model = estimate(demand, precision, experience.host_flops(precision), device.rates);
  model.host += job.copy_seconds;
  const Estimate expected = experience.corrected(job, model);
  const double start = start_seconds(job.function, device);

  Decision decision{.weighed = Weighed{job, model, missed_savings_}};
  if (!experience.choose_device(job, model)) {
    decision.stays = Reason::host_faster;
  } else if (start > 0 && !repays_start(expected.host - expected.device, missed_savings_, start)) {
    decision.stays = Reason::start_not_repaid;
  } else if (backlog_ > 0 && backlog_ + expected.device > expected.host) {
    decision.stays = Reason::device_busy;
  } else {
    decision.host_share = experience.choose_share(job, model);
    decision.booked_seconds = expected.device;
  }
  return decision;
}

bool Dispatcher::try_host_rate(const Job& job, const Library& library) {
  const Precision precision = job.function.precision;
  std::unique_lock lock(mutex_);
  const std::int64_t order = experience_[&library].useful_trial(job);
  lock.unlock();
  if (order == 0) return false;
  try {
    const TrialProduct trial(precision, order);
    // A library's first call sets up its threads and buffers, so the smallest trial runs twice.
    if (order == Experience::smallest_trial) compute_on_host(library, trial.call());
    const double seconds = seconds_of([&] { compute_on_host(library, trial.call()); });
    lock.lock();
    experience_[&library].note_host_rate(precision, trial.call().flops(), seconds);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

Dispatcher::Decision Dispatcher::unusable_device() {
  const Accelerator::Status device = accelerator_.status();
  if (!device.unusable) {
    if (ledger_ != nullptr) ledger_->problem.set_once(device.no_solver);
    return {Reason::unsupported};
  }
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

void Dispatcher::learn(const Library& library, const Decision& decision, const Outcome& outcome) {
  if (!decision.weighed) return;
  const auto& [job, model, missed_before] = *decision.weighed;
  const Shield shield;
  const std::lock_guard lock(mutex_);
  Experience& experience = experience_[&library];
  if (decision.stays) {
    experience.note_host(job, outcome.host_seconds);
    if (decision.stays == Reason::start_not_repaid) {
      // The inner calls of a LAPACK routine have counted a part of the same saving.
      missed_savings_ =
          std::max(missed_savings_, missed_before + outcome.host_seconds - model.device);
    }
    return;
  }
  if (!outcome.setback) {
    experience.note_device(job, model, outcome.device_seconds, decision.host_share,
                           outcome.host_seconds);
  } else if (is_lapack(job.function.routine)) {
    // The program may go on sending input that the device has to give back.
    experience.note_host(job, outcome.host_seconds);
    experience.note_device(job, model,
                           outcome.device_seconds + outcome.host_seconds + job.copy_seconds);
  }
}

void Dispatcher::release_booking(const Decision& decision) {
  if (decision.stays || !decision.weighed) return;
  const Shield shield;
  const std::lock_guard lock(mutex_);
  // Rounding must not leave a trace of backlog behind.
  backlog_ = backlog_ - decision.booked_seconds < 1e-9 ? 0 : backlog_ - decision.booked_seconds;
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
