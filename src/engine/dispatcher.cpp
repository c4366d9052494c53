#include "engine/dispatcher.hpp"

#include <bit>
#include <cfenv>

#include "devices/catalog.hpp"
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
      weigher_(team_, ledger, std::move(profile)),
      array_pool_(settings),
      offload_(settings.offload),
      division_{settings.host_share} {}

bool Dispatcher::run(const Batch& batch, const Library& library,
                     const std::function<void()>& original, const Venue& venue) {
  const Library& host = library.arithmetic();
  Attempt attempt{batch.function, &host};
  Quotas quotas;
  const Decision& decision = attempt.decision = decide(batch, host, venue, quotas);
  Outcome& outcome = attempt.outcome;
  bool untouched = true;
  for (const Call& call : decision.stays ? std::span<const Call>{} : batch.calls) {
    lock_arrays(call, *decision.offloader);
    const Outcome own = team_.run(call, *decision.offloader, host, decision.host_share, quotas);
    outcome.add(own);
    if (untouched && own.untouched) break;
    untouched = false;
    if (own.untouched) compute_on_host(host, call);
  }
  weigher_.release_booking(decision);
  attempt.refused = untouched && refuses(attempt, venue);
  if (untouched && !attempt.refused) outcome.host_seconds = seconds_of(original);
  record(attempt);
  return !attempt.refused;
}

template <typename AnyCall>
Dispatcher::Attempt Dispatcher::attempt(const AnyCall& call, const Library& library,
                                        const Venue& venue) {
  Attempt attempt{function_of(call), &library.arithmetic()};
  Quotas quotas;
  const Decision& decision = attempt.decision = decide(call, library.arithmetic(), venue, quotas);
  if (!decision.stays) {
    lock_arrays(call, *decision.offloader);
    attempt.outcome = decision.offloader->run(call);
  }
  weigher_.release_booking(decision);
  attempt.refused = refuses(attempt, venue);
  if (attempt.kept()) attempt.seconds_before_host = attempt.watch.seconds();
  return attempt;
}

void Dispatcher::finish(Attempt& attempt) {
  if (attempt.kept()) {
    attempt.outcome.host_seconds = attempt.watch.seconds() - attempt.seconds_before_host;
  }
  record(attempt);
}

// Not for several devices: a fork could then unlock an array that another is copying.
template <typename AnyCall>
void Dispatcher::lock_arrays(const AnyCall& call, Offloader& offloader) {
  if (!array_pool_.enabled() || team_.size() > 1) return;
  if constexpr (std::is_same_v<AnyCall, Call>) {
    for (const Matrix& operand : {call.a, call.b, call.c}) array_pool_.lock(operand, offloader);
  } else if constexpr (std::is_same_v<AnyCall, LapackCall>) {
    for (const Operand& input : {call.a, call.b}) array_pool_.lock(input.stored, offloader);
    for (const Operand& result : call.matrices_written())
      array_pool_.lock(result.stored, offloader);
  }
}

bool Dispatcher::refuses(const Attempt& attempt, const Venue& venue) {
  Overseer* overseer = venue.resident || venue.inner ? nullptr : overseer_.load();
  const std::optional<Reason> kept = attempt.kept();
  const bool for_want_of_device = kept == Reason::no_device || kept == Reason::device_full ||
                                  kept == Reason::device_failed || kept == Reason::forked;
  return overseer != nullptr && for_want_of_device && !overseer->allows_fallback();
}

void Dispatcher::record(const Attempt& attempt) {
  const Decision& decision = attempt.decision;
  const Outcome& outcome = attempt.outcome;
  if (!attempt.refused) weigher_.learn(*attempt.library, decision, outcome);
  if (!attempt.kept()) team_.note_builds(attempt.function, *decision.offloader, outcome);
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
  const std::lock_guard lock(division_mutex_);
  return device ? division_.devices[*device] : division_.host;
}

void Dispatcher::set_share(std::optional<std::size_t> device, std::optional<double> share) {
  const std::lock_guard lock(division_mutex_);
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
Decision Dispatcher::decide(const AnyCall& call, const Library& library, const Venue& venue,
                            Quotas& quotas) {
  constexpr bool lapack = std::is_same_v<AnyCall, LapackCall>;
  constexpr bool divisible = std::is_same_v<AnyCall, Batch>;
  if (const auto reason = plain_reason_to_stay(call, venue.resident)) return {reason};
  // In a chain of small resident calls every microsecond shows.
  if (venue.resident && !needs_solver(call) && (ledger_ == nullptr || !ledger_->device.empty())) {
    const std::size_t holder = std::countr_zero(venue.members.to_ulong());
    if (Offloader* offloader = team_[holder].started()) return {.offloader = offloader};
  }

  const Shield shield;
  quotas.members = venue.members;
  if (!venue.resident) {
    const std::lock_guard lock(division_mutex_);
    quotas = reconcile(division_, venue.members & team_.everyone());
  }
  if (quotas.members.none()) return {Reason::host_share};
  bool follows_share = true;
  if constexpr (lapack) {
    const bool left_vectors = call.method() == Method::eigen && call.left;
    const auto solver = [&] {
      const Profile* profile = weigher_.pretended();
      return profile != nullptr ? profile->solver : team_.status(true, quotas.members).solver;
    };
    if (call.unsupported || (left_vectors && !solver().left_eigenvectors) ||
        (reflects(call.method()) && !solver().reflections))
      return {Reason::unsupported};
    follows_share = call.method() == Method::norm;
  }
  if (follows_share && quotas.host == 1.0) return {Reason::host_share};

  const bool solver = needs_solver(call);
  Decision decision;
  bool forced = true;
  if constexpr (lapack || divisible) {
    const bool told =
        offload_ == Offload::always || (quotas.overrides_cost && (divisible || quotas.host == 0.0));
    forced = venue.resident || (told && weigher_.pretended() == nullptr);
    const auto job_within = [&](std::int64_t memory) { return job_of(call, memory); };
    if (!forced) decision = weigher_.decide(call.function, job_within, library, quotas);
    if (!forced && weigher_.pretended() != nullptr) return decision;
  }
  if (forced) decision.offloader = team_.ready(std::nullopt, solver, quotas.members);
  if (ledger_ != nullptr && ledger_->device.empty())
    ledger_->device.set_once(team_.status(solver, quotas.members).name);
  if (decision.stays) return decision;
  if (decision.offloader == nullptr) return unusable_device(solver, quotas.members);
  if (divisible && quotas.host) decision.host_share = *quotas.host;
  return decision;
}

Decision Dispatcher::unusable_device(bool lapack, Members members) {
  const Accelerator::Status device = team_.status(lapack, members);
  if (!device.unusable) {
    if (ledger_ != nullptr) ledger_->problem.set_once(device.no_solver);
    return {device.no_solver_reason};
  }
  if (team_.status(lapack).unusable) no_device_ = true;
  return {device.unusable};
}

void Dispatcher::before_fork() {
  array_pool_.before_fork();
  division_mutex_.lock();
  weigher_.before_fork();
  team_.before_fork();
}

void Dispatcher::after_fork(bool in_child) {
  team_.after_fork(in_child);
  weigher_.after_fork(in_child);
  division_mutex_.unlock();
  array_pool_.after_fork();
}

template Dispatcher::Attempt Dispatcher::attempt(const LapackCall&, const Library&, const Venue&);
template Dispatcher::Attempt Dispatcher::attempt(const VectorCall&, const Library&, const Venue&);
template Dispatcher::Attempt Dispatcher::attempt(const Call&, const Library&, const Venue&);

}  // namespace outboard
