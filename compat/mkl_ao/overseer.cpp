#include "overseer.hpp"

#include <chrono>
#include <cstdio>

#include "cards.hpp"
#include "engine/overseer.hpp"
#include "limits.hpp"
#include "outboard/mkl_ao.h"
#include "preload/engine_link.hpp"
#include "report.hpp"
#include "switches.hpp"
#include "system/shield.hpp"

namespace outboard::mkl_ao {
namespace {

using Clock = std::chrono::steady_clock;

// The latest time that a call on this thread was offloaded.
thread_local Clock::time_point last_offload;

bool is_below_threshold(const Call& product) {
  const auto& threshold = variables().thresholds[static_cast<std::size_t>(product.precision())];
  return threshold && product.routine == Routine::gemm &&
         (product.c.rows <= threshold->rows || product.c.columns <= threshold->columns ||
          product.depth() <= threshold->depth);
}

int status_of(const CallRecord& record) {
  if (!record.kept) return MKL_MIC_SUCCESS;
  if (record.refused)
    return record.kept == Reason::device_failed ? MKL_MIC_FAILED : MKL_MIC_HOST_FALLBACK_DISABLED;
  switch (*record.kept) {
    case Reason::offload_off: return MKL_MIC_DISABLED;
    case Reason::no_device:
    case Reason::device_full:
    case Reason::device_failed:
    case Reason::forked: return MKL_MIC_HOST_FALLBACK;
    default: return offload_is_on() ? MKL_MIC_NOT_IMPL : MKL_MIC_DISABLED;
  }
}

// The host's LAPACK makes calls of its own, which were noted while this one was under way.
int with_inner_calls(int status, const CallRecord& record) {
  if (last_offload == Clock::time_point{}) return status;
  const Shield shield;
  const auto length = std::chrono::duration<double>(record.seconds);
  const auto start = Clock::now() - std::chrono::duration_cast<Clock::duration>(length);
  return last_offload > start ? MKL_MIC_SUCCESS : status;
}

void tell_of_refusal(Function function, Reason reason) {
  const Shield shield;
  const std::string_view cause = reason_texts[static_cast<std::size_t>(reason)].name;
  std::fprintf(stderr,
               "outboard: %s was not computed (%.*s), since MKL_MIC_DISABLE_HOST_FALLBACK forbids "
               "the host to make it\n",
               function.name().data(), static_cast<int>(cause.size()), cause.data());
}

class AutomaticOffload final : public Overseer {
 public:
  std::optional<Reason> veto(Function /*function*/, const Call* product) noexcept override {
    if (!offload_is_on()) return Reason::offload_off;
    if (product != nullptr && is_below_threshold(*product)) return Reason::too_small;
    return std::nullopt;
  }

  bool allows_fallback() noexcept override { return !switches().forbids_fallback; }

  void note(const CallRecord& record) noexcept override {
    int status = status_of(record);
    if (!record.kept) {
      last_offload = Clock::now();
      if (switches().reports) print_report(record);
    } else if (record.refused) {
      tell_of_refusal(record.function, *record.kept);
    } else if (is_lapack(record.function.routine)) {
      status = with_inner_calls(status, record);
    }
    thread_status() = status;
  }
};

constinit AutomaticOffload automatic_offload;

[[gnu::constructor]] void start_overseeing() {
  outboard_engine_oversee(&automatic_offload);
  preload::attach();
}

}  // namespace

bool offload_is_on() {
  // Not a guarded static: its lock would be held while a device is looked for. Threads that race
  // here do the same thing.
  static std::atomic<bool> prepared = false;
  static std::atomic<bool> excluded = false;
  if (!switches().enabled) return false;
  if (!prepared) {
    if (variables().listed_devices || variables().requests != Requests{})
      change_requests([](Requests&) {});
    excluded = list_excludes_all();
    prepared = true;
  }
  return !excluded;
}

int& thread_status() {
  thread_local int status = MKL_MIC_SUCCESS;
  return status;
}

}  // namespace outboard::mkl_ao
