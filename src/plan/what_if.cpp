#include "plan/what_if.hpp"

#include <cmath>

#include "plan/lapack_cost.hpp"

namespace outboard {
namespace {

bool same_work(Routine first, Routine second) {
  if (!is_lapack(first) || !is_lapack(second)) return is_lapack(first) == is_lapack(second);
  return method_of(first) == method_of(second);
}

// The model reads no element, and takes operands that have addresses as present.
Job timed_job(const Profile::Timing& timing) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* const nowhere = reinterpret_cast<std::byte*>(alignof(double));
  if (is_lapack(timing.function.routine)) {
    return job_of(square_call(timing.function.routine, timing.order, nowhere), INT64_MAX).value();
  }
  const Matrix square{nowhere, timing.order, timing.order, timing.order};
  return job_of(Call{.a = square, .b = square, .c = square}, INT64_MAX).value();
}

}  // namespace

LapackCall square_call(Routine routine, std::int64_t order, std::byte* memory) {
  const Matrix all{memory, order, 3 * order + 2, order};
  std::int64_t used = 0;
  const auto next = [&](std::int64_t columns) {
    used += columns;
    return Operand{all.block({0, order}, {used - columns, used})};
  };
  LapackCall call{.function = {routine, Precision::d}, .a = next(order)};
  const Part part = takes(routine, Argument::uplo) ? Part::lower : Part::all;
  call.a.stored_part = part;
  if (!takes(routine, Argument::values)) {
    call.factor = {next(order).stored, part};
    return call;
  }
  call.values = next(1);
  if (routine == Routine::geev) call.imaginary = next(1);
  if (routine != Routine::geev) call.left = next(order);
  if (routine != Routine::syevd) call.right = next(order);
  return call;
}

double device_seconds(const Profile& profile, const Job& job) {
  const auto modelled = [&](const Job& of) { return estimate(of, HUGE_VAL, profile.rates).device; };
  const double seconds = modelled(job);
  double factor = 1;
  double least_distance = HUGE_VAL;
  for (const Profile::Timing& timing : profile.timings) {
    if (!same_work(timing.function.routine, job.function.routine)) continue;
    const double reference = modelled(timed_job(timing));
    const double distance = std::abs(std::log(reference / seconds));
    if (distance < least_distance) factor = timing.seconds / reference;
    least_distance = std::min(least_distance, distance);
  }
  return seconds * factor;
}

std::optional<double> WhatIf::seconds_offloaded(const Job& job, double host_seconds) {
  const double seconds = device_seconds(profile_, job);
  if (seconds >= host_seconds) return std::nullopt;
  const double start = starts_.seconds_before(job.function, profile_.rates, profile_.solver);
  if (!repays_start(host_seconds - seconds, starts_.missed_savings, start)) {
    starts_.missed_savings += host_seconds - seconds;
    return std::nullopt;
  }
  if (start > 0) starts_.missed_savings = 0;
  starts_.note_use(job.function);
  return start + seconds;
}

}  // namespace outboard
