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

template <typename AnyCall>
Function function_of(const AnyCall& call) {
  if constexpr (std::is_same_v<AnyCall, Call>) {
    return call.function();
  } else {
    return call.function;
  }
}

template <typename AnyCall>
bool needs_solver(const AnyCall& call) {
  if constexpr (std::is_same_v<AnyCall, VectorCall>) return call.widens();
  return std::is_same_v<AnyCall, LapackCall>;
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, Ledger* ledger, std::optional<Profile> profile)
    : ledger_(ledger),
      team_(chosen_devices(settings), settings, ledger),
      offload_(settings.offload),
      division_{settings.host_share} {
  if (profile && ledger != nullptr) what_if_.emplace(std::move(*profile));
}

bool Dispatcher::run(const Batch& batch, const Library& library,
                     const std::function<void()>& original, Members members) {
  const Library& host = library.arithmetic();
  Attempt attempt{batch.function, &host};
  Quotas quotas;
  const Decision& decision = attempt.decision = decide(batch, host, {members}, quotas);
  Outcome& outcome = attempt.outcome;
  bool untouched = true;
  for (const Call& call : decision.stays ? std::span<const Call>{} : batch.calls) {
    const Outcome own = team_.run(call, *decision.offloader, host, decision.host_share, quotas);
    outcome.add(own);
    if (untouched && own.untouched) break;
    untouched = false;
    if (own.untouched) compute_on_host(host, call);
  }
  release_booking(decision);
  attempt.refused = untouched && refuses(attempt);
  if (untouched && !attempt.refused) outcome.host_seconds = seconds_of(original);
  learn(attempt);
  record(attempt);
  return !attempt.refused;
}

template <typename AnyCall>
Dispatcher::Attempt Dispatcher::attempt(const AnyCall& call, const Library& library,
                                        const Venue& venue) {
  Attempt attempt{function_of(call), &library.arithmetic()};
  Quotas quotas;
  const Decision& decision = attempt.decision = decide(call, library.arithmetic(), venue, quotas);
  if (!decision.stays) attempt.outcome = decision.offloader->run(call);
  release_booking(decision);
  attempt.refused = !venue.resident && refuses(attempt);
  if (attempt.kept()) attempt.seconds_before_host = attempt.watch.seconds();
  return attempt;
}

void Dispatcher::finish(Attempt& attempt) {
  if (attempt.kept()) {
    attempt.outcome.host_seconds = attempt.watch.seconds() - attempt.seconds_before_host;
  }
  learn(attempt);
  record(attempt);
}

bool Dispatcher::refuses(const Attempt& attempt) {
  Overseer* overseer = overseer_;
  const std::optional<Reason> kept = attempt.kept();
  const bool for_want_of_device = kept == Reason::no_device || kept == Reason::device_full ||
                                  kept == Reason::device_failed || kept == Reason::forked;
  return overseer != nullptr && for_want_of_device && !overseer->allows_fallback();
}

void Dispatcher::record(const Attempt& attempt) {
  const Decision& decision = attempt.decision;
  const Outcome& outcome = attempt.outcome;
  if (ledger_ != nullptr) {
    ledger_->problem.set_once(outcome.message);
    ledger_->count(attempt.function, attempt.kept(), attempt.watch.elapsed(),
                   outcome.traffic.to_device, outcome.traffic.from_device);
  }
  Overseer* overseer = overseer_;
  if (overseer == nullptr) return;
  CallRecord record{attempt.function,
                    attempt.kept(),
                    attempt.refused,
                    attempt.watch.seconds(),
                    attempt.kept() ? 1 : decision.host_share,
                    outcome.host_seconds,
                    outcome.parts};
  DevicePart only{0, 1 - decision.host_share, outcome.device_seconds, outcome.traffic};
  if (!attempt.kept() && outcome.parts.empty()) {
    only.device = team_.position_of(*decision.offloader);
    record.parts = {&only, 1};
  }
  overseer->note(record);
}

void Dispatcher::count(Function function, Reason reason, std::chrono::nanoseconds time) {
  if (ledger_ != nullptr) ledger_->count(function, reason, time, 0, 0);
  const double seconds = std::chrono::duration<double>(time).count();
  if (Overseer* overseer = overseer_)
    overseer->note({function, reason, false, seconds, 1, seconds});
}

std::optional<double> Dispatcher::share(std::optional<std::size_t> device) {
  const std::lock_guard lock(mutex_);
  return device ? division_.devices[*device] : division_.host;
}

void Dispatcher::set_share(std::optional<std::size_t> device, std::optional<double> share) {
  const std::lock_guard lock(mutex_);
  (device ? division_.devices[*device] : division_.host) = share;
  division_.binding = true;
}

// One that takes no knowledge of the devices.
template <typename AnyCall>
std::optional<Reason> Dispatcher::plain_reason_to_stay(const AnyCall& call, bool resident) {
  constexpr bool vectors = std::is_same_v<AnyCall, VectorCall>;
  if constexpr (std::is_same_v<AnyCall, Call>) {
    // With no depth, a resident output is still to be scaled.
    if (call.c.empty()) return Reason::empty;
  } else {
    if (Overseer* overseer = resident ? nullptr : overseer_.load()) {
      const Call* product = nullptr;
      if constexpr (std::is_same_v<AnyCall, Batch>) product = call.calls.data();
      if (const auto veto = overseer->veto(call.function, product)) return veto;
    }
    if (call.empty()) return Reason::empty;
    if (!resident && offload_ == Offload::never) return Reason::offload_off;
    if (!resident && offload_ != Offload::always) {
      if constexpr (vectors) {
        return Reason::vectors;
      } else if (work_of(call) < smallest_work) {
        return Reason::too_small;
      }
    }
  }
  if constexpr (vectors) {
    if (call.unsupported)
      return call.has(Argument::n) ? Reason::unsupported : Reason::no_device_form;
  } else if (call.output_overlaps_input()) {
    return Reason::overlap;
  }
  if (!resident && offload_ != Offload::always && std::fegetround() != FE_TONEAREST)
    return Reason::rounding;
  return std::nullopt;
}

template <typename AnyCall>
Dispatcher::Decision Dispatcher::decide(const AnyCall& call, const Library& library,
                                        const Venue& venue, Quotas& quotas) {
  constexpr bool lapack = std::is_same_v<AnyCall, LapackCall>;
  constexpr bool divisible = std::is_same_v<AnyCall, Batch>;
  if (const auto reason = plain_reason_to_stay(call, venue.resident)) return {reason};

  const Shield shield;
  quotas.members = venue.members;
  if (!venue.resident) {
    const std::lock_guard lock(mutex_);
    quotas = reconcile(division_, venue.members & team_.everyone());
  }
  if (quotas.members.none()) return {Reason::host_share};
  bool follows_share = true;
  if constexpr (lapack) {
    const bool left_vectors = call.method() == Method::eigen && call.left;
    const auto solver = [&] {
      return what_if_ ? what_if_->profile().solver : team_.status(true, quotas.members).solver;
    };
    if (call.unsupported || (left_vectors && !solver().left_eigenvectors))
      return {Reason::unsupported};
    follows_share = call.method() == Method::norm;
  }
  if (follows_share && quotas.host == 1.0) return {Reason::host_share};

  const bool solver = needs_solver(call);
  Decision decision;
  bool forced = true;
  if constexpr (lapack || divisible) {
    if (what_if_ && !venue.resident) return weigh_what_if(call);
    forced = venue.resident || offload_ == Offload::always ||
             (quotas.overrides_cost && (divisible || quotas.host == 0.0));
    const auto job_within = [&](std::int64_t memory) { return job_of(call, memory); };
    if (!forced) decision = decide_by_cost(call.function, job_within, library, quotas);
  }
  if (forced) decision.offloader = team_.ready(std::nullopt, solver, quotas.members);
  if (ledger_ != nullptr && ledger_->device.empty())
    ledger_->device.set_once(team_.status(solver, quotas.members).name);
  if (decision.stays) return decision;
  if (decision.offloader == nullptr) return unusable_device(solver, quotas.members);
  if (divisible && quotas.host) decision.host_share = *quotas.host;
  return decision;
}

template <typename AnyCall>
Dispatcher::Decision Dispatcher::weigh_what_if(const AnyCall& call) {
  if (what_if_->lost()) return {Reason::forked};
  const auto job = job_of(call, std::min(what_if_->profile().memory, team_[0].memory_cap()));
  if (!job) return {Reason::device_full};
  return {.stays = Reason::what_if, .weighed = Weighed{*job, {}, 0}};
}

// Knowledge is bought in order of its price, and only while the device still looks better: first
// the host's rate, then the device's start, then the device's own rates.
Dispatcher::Decision Dispatcher::decide_by_cost(Function function, const JobWithin& job_within,
                                                const Library& library, const Quotas& quotas) {
  const auto [routine, precision] = function;
  for (bool pays_start = false;;) {
    const Accelerator::Status device = team_.status(is_lapack(routine), quotas.members);
    if (device.unusable || (is_lapack(routine) && !device.no_solver.empty()))
      return unusable_device(is_lapack(routine), quotas.members);
    const std::optional<Job> fitted = job_within(device.memory);
    if (!fitted) return {Reason::device_full};
    const Job& job = *fitted;
    Decision decision = weigh(job, library, device, !quotas.host);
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
    decision.offloader = team_.ready(precision, is_lapack(routine), quotas.members);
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
                                       const Accelerator::Status& device, bool may_share) {
  const Precision precision = job.function.precision;
  const std::lock_guard lock(mutex_);
  Experience& experience = experience_[&library];
  const Estimate model = estimate(job, experience.host_flops(precision), device.rates);
  const Estimate expected = experience.corrected(job, model);
  const double start = start_seconds(job.function, device);

  const std::optional<double> shared =
      may_share ? experience.seconds_if_sharing_pays(job, model) : std::nullopt;
  const double offloaded = shared.value_or(expected.device);

  Decision decision{.weighed =
                        Weighed{job, model, starts_.missed_savings, shared.value_or(model.device)}};
  if (!shared && !experience.choose_device(job, model, start == 0)) {
    decision.stays = Reason::host_faster;
  } else if (start > 0 && !repays_start(expected.host - offloaded, starts_.missed_savings, start)) {
    decision.stays = Reason::start_not_repaid;
  } else if (backlog_ > 0 && backlog_ + offloaded > expected.host) {
    decision.stays = Reason::device_busy;
  } else {
    decision.host_share = experience.choose_share(job, model);
    decision.booked_seconds = offloaded;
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

Dispatcher::Decision Dispatcher::unusable_device(bool lapack, Members members) {
  const Accelerator::Status device = team_.status(lapack, members);
  if (!device.unusable) {
    if (ledger_ != nullptr) ledger_->problem.set_once(device.no_solver);
    return {Reason::unsupported};
  }
  if (team_.status(lapack).unusable) no_device_ = true;
  return {device.unusable};
}

void Dispatcher::learn(const Attempt& attempt) {
  const Decision& decision = attempt.decision;
  const Outcome& outcome = attempt.outcome;
  if (!decision.weighed || attempt.refused) return;
  const auto& [job, model, missed_before, offloaded_seconds] = *decision.weighed;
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
      starts_.missed_savings = std::max(starts_.missed_savings,
                                        missed_before + outcome.host_seconds - offloaded_seconds);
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

template Dispatcher::Attempt Dispatcher::attempt(const LapackCall&, const Library&, const Venue&);
template Dispatcher::Attempt Dispatcher::attempt(const VectorCall&, const Library&, const Venue&);
template Dispatcher::Attempt Dispatcher::attempt(const Call&, const Library&, const Venue&);

}  // namespace outboard
