// The way into the engine for calls that the interposer has caught.
#include "engine/entry.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdlib>
#include <utility>

#include "call/arguments.hpp"
#include "call/lapack_arguments.hpp"
#include "engine/engine.hpp"
#include "host/balancing.hpp"
#include "host/host_blas.hpp"
#include "host/host_workspace.hpp"

namespace outboard {
namespace {

// A bare pointer, since exit handlers may call after a thread's objects are destroyed.
thread_local Dispatcher::Attempt* left_to_caller = nullptr;

class Door {
 public:
  bool serve(const RawCall& raw, const Library& library, Returned& returned, bool& hide_calls) {
    const Routine routine = raw.function.routine;
    if (!has_device_form(routine)) return watch(raw, library, hide_calls);
    if (library.width == IntegerWidth::unknown) return decline(raw, Reason::unknown_width);
    const bool served = is_lapack(routine) ? serve_lapack(raw, library, returned, hide_calls)
                                           : serve_blas(raw, library);
    if (dispatcher_.idle()) engine_.publish_threshold();
    return served;
  }

  bool serve(const ArrayCall& arrays, const Library& library, bool& hide_calls) {
    const std::optional<LapackCall> call = decode_lapack(arrays);
    if (!call) return false;
    hide_calls = true;
    Dispatcher::Attempt attempt = dispatcher_.attempt(*call, library);
    const std::optional<Reason> kept = attempt.kept();
    // The call may yet fit in LAPACK's own layout, or its inner products may offload.
    const bool comes_back =
        kept == Reason::device_full || attempt.decision.stays == Reason::unsupported;
    hide_calls = kept && !comes_back;
    if (hide_calls) left_to_caller = new Dispatcher::Attempt(std::move(attempt));
    if (kept) return false;
    dispatcher_.finish(attempt);
    if (call->method() == Method::qr && call->left) {
      const Routine second = is_complex(call->precision()) ? Routine::ungqr : Routine::orgqr;
      engine_.ledger().count({second, call->precision()}, std::nullopt, {}, 0, 0);
    }
    return true;
  }

  void finish_arrays(bool& hide_calls) {
    const std::unique_ptr<Dispatcher::Attempt> attempt(std::exchange(left_to_caller, nullptr));
    if (!attempt) return;
    hide_calls = false;
    dispatcher_.finish(*attempt);
  }

 private:
  bool serve_blas(const RawCall& raw, const Library& library) {
    if (raw.function.routine == Routine::gemm_batch) {
      const std::optional<std::vector<Call>> calls = decode_batch(raw, library.width);
      return calls ? serve_calls(raw, *calls, library) : reject(raw, library);
    }
    const std::optional<Call> call = decode(raw, library.convention, library.width);
    return call ? serve_calls(raw, {&*call, 1}, library) : reject(raw, library);
  }

  bool serve_calls(const RawCall& raw, std::span<const Call> calls, const Library& library) {
    const auto original = [&] {
      if (library[raw.function] != nullptr) return static_cast<void>(forward(library, raw));
      for (const Call& call : calls) compute_on_host(library, call);
    };
    dispatcher_.run({raw.function, calls}, library, original, {.inner = raw.from_lapack});
    return true;
  }

  bool reject(const RawCall& raw, const Library& library) {
    if (library[raw.function] != nullptr) return decline(raw, Reason::invalid);
    warn(fmt::format("{} was called with an invalid argument, in a process that has no BLAS for it",
                     raw.function.name().data()));
    std::abort();
  }

  bool serve_lapack(const RawCall& raw, const Library& library, Returned& returned,
                    bool& hide_calls) {
    if (is_workspace_query(raw, library.width)) return false;
    std::array<std::byte, sizeof(double)> norm{};
    std::optional<LapackCall> call = decode_lapack(raw, library.width, norm.data());
    if (!call) return decline(raw, Reason::invalid);
    if (!call->empty() && !has_enough_workspace(raw, *call, library))
      return decline(raw, Reason::small_workspace);
    const Balancing balancing(*call, library);
    Dispatcher::Attempt attempt = dispatcher_.attempt(*call, library, {.inner = raw.from_lapack});
    if (attempt.refused) {
      returned = std::bit_cast<Returned>(~std::uint64_t{0});  // NaN in either precision
      if (takes(raw.function.routine, Argument::info)) signal_refusal(raw, library);
    } else if (attempt.kept()) {
      // The host's inner calls may offload, except where its exact rounding gives the verdict, or
      // they would be counted twice in an estimate.
      hide_calls = attempt.kept() == Reason::nearly_singular || attempt.kept() == Reason::what_if;
      returned = forward(library, raw);
    } else if (call->method() == Method::norm) {
      returned = norm_as_returned(*call, library);
    } else {
      balancing.finish(raw);
      signal_success(raw, *call, library);
    }
    dispatcher_.finish(attempt);
    return true;
  }

  bool watch(const RawCall& raw, const Library& library, bool& hide_calls) {
    if (!engine_.sees_all() || is_workspace_query(raw, library.width)) return false;
    const Stopwatch watch;
    hide_calls = false;
    forward(library, raw);
    dispatcher_.count(raw.function, Reason::no_device_form, watch.elapsed());
    return true;
  }

  bool decline(const RawCall& raw, Reason reason) {
    dispatcher_.count(raw.function, reason);
    return false;
  }

  Engine& engine_ = engine();
  Dispatcher& dispatcher_ = engine_.dispatcher();
};

}  // namespace
}  // namespace outboard

const outboard::EngineEntry* outboard_engine_attach(std::atomic<std::uint64_t>* threshold) {
  using outboard::Door;
  outboard::engine().attach(*threshold);
  static constexpr outboard::EngineEntry entry{
      [](auto&... arguments) { return Door().serve(arguments...); },
      [](auto&... arguments) { return Door().serve(arguments...); },
      [](bool& hide_calls) { Door().finish_arrays(hide_calls); }};
  return &entry;
}

void outboard_engine_oversee(outboard::Overseer* overseer) {
  outboard::engine().dispatcher().set_overseer(overseer);
  outboard::engine().attach_interposer();
}
