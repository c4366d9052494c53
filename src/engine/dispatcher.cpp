#include "engine/dispatcher.hpp"

#include <cfenv>

#include "devices/catalog.hpp"
#include "engine/calibration.hpp"
#include "host/host_blas.hpp"
#include "plan/lapack_cost.hpp"
#include "plan/threshold.hpp"
#include "system/shield.hpp"

namespace outboard {
namespace {

std::uint64_t work_of(const Batch& batch) {
  const Call& call = batch.calls.front();
  return saturating_product(call.c.rows, call.c.columns, call.depth());
}

std::uint64_t work_of(const LapackCall& call) {
  return call.work;
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, Ledger* ledger, std::optional<Profile> profile)
    : settings_(settings),
      ledger_(ledger),
      team_(chosen_devices(settings), settings, ledger),
      idle_(settings.offload == Offload::never) {
  if (profile && ledger != nullptr) what_if_.emplace(std::move(*profile));
}

void Dispatcher::run(const Batch& batch, const Library& library,
                     const std::function<void()>& original) {
  const Library& host = library.arithmetic();
  Attempt attempt{batch.function, &host};
  const Decision& decision = attempt.decision = decide(batch, host);
  Outcome& outcome = attempt.outcome;
  bool untouched = true;
  for (const Call& call : decision.stays ? std::span<const Call>{} : batch.calls) {
    const Outcome own = team_.run(call, *decision.offloader, host, decision.host_share);
    outcome.add(own);
    if (untouched && own.untouched) break;
    untouched = false;
    if (own.untouched) compute_on_host(host, call);
  }
  release_booking(decision);
  if (untouched) outcome.host_seconds = seconds_of(original);
  learn(attempt);
  record(attempt);
}

Dispatcher::Attempt Dispatcher::attempt(const LapackCall& call, const Library& library) {
  Attempt attempt{call.function, &library.arithmetic()};
  const Decision& decision = attempt.decision = decide(call, library.arithmetic());
  if (!decision.stays) attempt.outcome = decision.offloader->run(call);
  release_booking(decision);
  attempt.seconds_before_host = attempt.watch.seconds();
  return attempt;
}

void Dispatcher::finish(Attempt& attempt) {
  if (attempt.kept()) {
    attempt.outcome.host_seconds = attempt.watch.seconds() - attempt.seconds_before_host;
  }
  learn(attempt);
  record(attempt);
}

void Dispatcher::record(const Attempt& attempt) {
  if (ledger_ == nullptr) return;
  const Outcome& outcome = attempt.outcome;
  ledger_->problem.set_once(outcome.message);
  ledger_->count(attempt.function, attempt.kept(), attempt.watch.elapsed(),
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
    const auto solver = [&] {
      return what_if_ ? what_if_->profile().solver : team_.status(true).solver;
    };
    if (call.unsupported || (left_vectors && !solver().left_eigenvectors))
      return {Reason::unsupported};
  }
  const Routine routine = call.function.routine;
  if ((!lapack || method_of(routine) == Method::norm) && settings_.host_share == 1.0)
    return {Reason::host_share};
  if (what_if_) {
    if (what_if_->lost()) return {Reason::forked};
    const auto job = job_of(call, std::min(what_if_->profile().memory, settings_.max_memory));
    if (!job) return {Reason::device_full};
    return {.stays = Reason::what_if, .weighed = Weighed{*job, {}, 0}};
  }
  Decision decision =
      forced
          ? Decision{.offloader = team_.ready(std::nullopt, lapack)}
          : decide_by_cost(
                call.function, [&](std::int64_t memory) { return job_of(call, memory); }, library);
  if (ledger_ != nullptr) ledger_->device.set_once(team_.status(lapack).name);
  if (decision.stays) return decision;
  if (decision.offloader == nullptr) return unusable_device(lapack);
  if (!lapack && settings_.host_share) decision.host_share = *settings_.host_share;
  return decision;
}

// Knowledge is bought in order of its price, and only while the device still looks better: first
// the host's rate, then the device's start, then the device's own rates.
Dispatcher::Decision Dispatcher::decide_by_cost(Function function, const JobWithin& job_within,
                                                const Library& library) {
  const auto [routine, precision] = function;
  for (bool pays_start = false;;) {
    const Accelerator::Status device = team_.status(is_lapack(routine));
    if (device.unusable || (is_lapack(routine) && !device.no_solver.empty()))
      return unusable_device(is_lapack(routine));
    const std::optional<Job> fitted = job_within(device.memory);
    if (!fitted) return {Reason::device_full};
    const Job& job = *fitted;
    Decision decision = weigh(job, library, device);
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
    if (team_.starting()) return {Reason::device_busy};
    decision.offloader = team_.ready(precision, is_lapack(routine));
    if (decision.offloader == nullptr || device.measured_flops[precision] == 0) continue;
    const std::lock_guard lock(mutex_);
    backlog_ += decision.booked_seconds;
    if (pays_start) starts_.missed_savings = 0;
    starts_.note_use(function);
    return decision;
  }
}

double Dispatcher::start_seconds(Function function, const Accelerator::Status& device) {
  starts_.device = device.started();
  starts_.solver = device.solver_started;
  return starts_.seconds_before(function, device.rates, device.solver);
}

Dispatcher::Decision Dispatcher::weigh(const Job& job, const Library& library,
                                       const Accelerator::Status& device) {
  const Precision precision = job.function.precision;
  const std::lock_guard lock(mutex_);
  Experience& experience = experience_[&library];
  const Estimate model = estimate(job, experience.host_flops(precision), device.rates);
  const Estimate expected = experience.corrected(job, model);
  const double start = start_seconds(job.function, device);

  Decision decision{.weighed = Weighed{job, model, starts_.missed_savings}};
  if (!experience.choose_device(job, model, start == 0)) {
    decision.stays = Reason::host_faster;
  } else if (start > 0 &&
             !repays_start(expected.host - expected.device, starts_.missed_savings, start)) {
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

Dispatcher::Decision Dispatcher::unusable_device(bool lapack) {
  const Accelerator::Status device = team_.status(lapack);
  if (!device.unusable) {
    if (ledger_ != nullptr) ledger_->problem.set_once(device.no_solver);
    return {Reason::unsupported};
  }
  idle_ = true;
  return {device.unusable};
}

void Dispatcher::learn(const Attempt& attempt) {
  const Decision& decision = attempt.decision;
  const Outcome& outcome = attempt.outcome;
  if (!decision.weighed) return;
  const auto& [job, model, missed_before] = *decision.weighed;
  const Shield shield;
  const std::lock_guard lock(mutex_);
  if (what_if_) {
    const std::optional<double> seconds = what_if_->seconds_offloaded(job, outcome.host_seconds);
    if (seconds) ledger_->savings.count(outcome.host_seconds, *seconds);
    return;
  }
  Experience& experience = experience_[attempt.library];
  if (decision.stays) {
    experience.note_host(job, outcome.host_seconds);
    if (decision.stays == Reason::start_not_repaid) {
      // The inner calls of a LAPACK routine have counted a part of the same saving.
      starts_.missed_savings =
          std::max(starts_.missed_savings, missed_before + outcome.host_seconds - model.device);
    }
    return;
  }
  if (!outcome.setback) {
    experience.note_device(job, model, outcome.device_seconds, decision.host_share,
                           outcome.host_seconds);
  } else if (is_lapack(job.function.routine)) {
    // The program may go on sending input that the device has to give back.
    experience.note_host(job, outcome.host_seconds);
    experience.note_device(job, model, outcome.device_seconds + outcome.host_seconds);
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
  team_.before_fork();
}

void Dispatcher::after_fork(bool in_child) {
  team_.after_fork(in_child);
  if (in_child && what_if_) what_if_->note_forked_child();
  mutex_.unlock();
}

}  // namespace outboard
