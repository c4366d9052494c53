// The engine of a process that runs under the interposer.
#include "engine/entry.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <cstdlib>
#include <utility>

#include "call/arguments.hpp"
#include "call/lapack_arguments.hpp"
#include "engine/dispatcher.hpp"
#include "engine/profile_file.hpp"
#include "host/balancing.hpp"
#include "host/host_blas.hpp"
#include "host/host_workspace.hpp"
#include "plan/threshold.hpp"
#include "report/session.hpp"
#include "system/shield.hpp"

namespace outboard {
namespace {

void warn(const std::string& message) {
  std::fputs(fmt::format("outboard: {}\n", message).c_str(), stderr);
}

// A bare pointer, since exit handlers may call after a thread's objects are destroyed.
thread_local Dispatcher::Attempt* left_to_caller = nullptr;

class Engine {
 public:
  explicit Engine(std::atomic<std::uint64_t>& threshold)
      : threshold_(threshold), dispatcher_(settings_, ledger_, open_profile()) {
    const bool sees_all = ledger_ != nullptr || settings_.offload == Offload::always;
    threshold_ = sees_all ? 0 : smallest_work;
  }

  bool serve(const RawCall& raw, const Library& library, Returned& returned, bool& hide_calls) {
    const Routine routine = raw.function.routine;
    if (!has_device_form(routine)) return watch(raw, library, hide_calls);
    if (library.width == IntegerWidth::unknown) return decline(raw, Reason::unknown_width);
    const bool served = is_lapack(routine) ? serve_lapack(raw, library, returned, hide_calls)
                                           : serve_blas(raw, library);
    if (ledger_ == nullptr && dispatcher_.idle()) threshold_ = UINT64_MAX;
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
    if (ledger_ != nullptr && call->method() == Method::qr && call->left) {
      const Routine second = is_complex(call->precision()) ? Routine::ungqr : Routine::orgqr;
      ledger_->count({second, call->precision()}, std::nullopt, {}, 0, 0);
    }
    return true;
  }

  void finish_arrays(bool& hide_calls) {
    const std::unique_ptr<Dispatcher::Attempt> attempt(std::exchange(left_to_caller, nullptr));
    if (!attempt) return;
    hide_calls = false;
    dispatcher_.finish(*attempt);
  }

  Dispatcher& dispatcher() { return dispatcher_; }

  void finish() {
    try {
      if (session_) session_->publish({});
    } catch (const std::exception& error) {
      warn(error.what());
    }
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
    dispatcher_.run({raw.function, calls}, library, [&] {
      if (library[raw.function] != nullptr) return static_cast<void>(forward(library, raw));
      for (const Call& call : calls) compute_on_host(library, call);
    });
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
    Dispatcher::Attempt attempt = dispatcher_.attempt(*call, library);
    if (attempt.kept()) {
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
    if (ledger_ == nullptr || is_workspace_query(raw, library.width)) return false;
    const Stopwatch watch;
    hide_calls = false;
    forward(library, raw);
    ledger_->count(raw.function, Reason::no_device_form, watch.elapsed(), 0, 0);
    return true;
  }

  // Whoever asked for a report first, the launcher or an ancestor, keeps it for all.
  Ledger* open_ledger() {
    try {
      const std::optional<SharedLedger> inherited = inherit_ledger();
      if (inherited && inherited->ledger->owner != getpid()) return inherited->ledger;
      if (!settings_.wants_report()) return nullptr;
      session_.emplace(settings_, inherited);
      return &session_->ledger();
    } catch (const std::exception& error) {
      warn(fmt::format("{}; there will be no report", error.what()));
      return nullptr;
    }
  }

  std::optional<Profile> open_profile() {
    if (settings_.what_if.empty() || ledger_ == nullptr) return std::nullopt;
    try {
      Profile profile = read_profile(find_profile(settings_.what_if));
      ledger_->profile.set_once(profile.device);
      return profile;
    } catch (const std::exception& error) {
      warn(fmt::format("{}; there will be no estimate", error.what()));
      settings_.offload = Offload::never;
      return std::nullopt;
    }
  }

  bool decline(const RawCall& raw, Reason reason) {
    if (ledger_ != nullptr) ledger_->count(raw.function, reason, {}, 0, 0);
    return false;
  }

  std::atomic<std::uint64_t>& threshold_;
  Settings settings_ = settings_from_environment(
      [](const std::string& complaint) { warn(complaint + "; using the default"); });
  std::optional<ReportSession> session_;
  Ledger* const ledger_ = open_ledger();
  Dispatcher dispatcher_;
};

// Never destroyed: calls may come from atexit handlers, and from threads that outlive main.
Engine* engine = nullptr;

// Libraries are finalised after the program's atexit handlers, so their calls are in the report.
[[gnu::destructor]] void finish_engine() {
  if (engine != nullptr) engine->finish();
}

}  // namespace
}  // namespace outboard

const outboard::EngineEntry* outboard_engine_attach(std::atomic<std::uint64_t>* threshold) {
  using outboard::engine;
  static const outboard::EngineEntry entry = [&] {
    const outboard::Shield shield;
    engine = new outboard::Engine(*threshold);
    pthread_atfork([] { engine->dispatcher().before_fork(); },
                   [] { engine->dispatcher().after_fork(false); },
                   [] { engine->dispatcher().after_fork(true); });
    return outboard::EngineEntry{[](auto&... arguments) { return engine->serve(arguments...); },
                                 [](auto&... arguments) { return engine->serve(arguments...); },
                                 [](bool& hide_calls) { engine->finish_arrays(hide_calls); }};
  }();
  return &entry;
}
