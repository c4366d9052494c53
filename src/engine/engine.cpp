#include "engine/engine.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>

#include "engine/entry.hpp"
#include "engine/profile_file.hpp"
#include "plan/threshold.hpp"
#include "system/shield.hpp"

namespace outboard {
namespace {

std::atomic<Engine*> made = nullptr;

// Libraries are finalised after the program's atexit handlers, so their calls are in the report.
[[gnu::destructor]] void finish_engine() {
  if (Engine* instance = made) instance->publish_report();
}

}  // namespace

void warn(const std::string& message) {
  std::fputs(fmt::format("outboard: {}\n", message).c_str(), stderr);
}

Engine& engine() {
  static Engine* const instance = [] {
    const Shield shield;
    made = new Engine;
    pthread_atfork([] { made.load()->dispatcher().before_fork(); },
                   [] { made.load()->dispatcher().after_fork(false); },
                   [] { made.load()->dispatcher().after_fork(true); });
    return made.load();
  }();
  return *instance;
}

void Engine::attach(std::atomic<std::uint64_t>& threshold) {
  for (auto& place : thresholds_) {
    std::atomic<std::uint64_t>* holder = nullptr;
    if (place.compare_exchange_strong(holder, &threshold) || holder == &threshold) break;
  }
  publish_threshold();
}

void Engine::attach_interposer() {
  if (void* function = dlsym(RTLD_DEFAULT, interposer_mark)) call_function(function);
  dlerror();  // a failed look-up of ours is not the program's
  publish_threshold();
}

std::uint64_t Engine::least_work_wanted() const {
  if (sees_all()) return 0;
  if (dispatcher_.idle()) return UINT64_MAX;
  return dispatcher_.offload() == Offload::always ? 0 : smallest_work;
}

void Engine::publish_threshold() {
  // Another thread may change a setting meanwhile.
  for (std::optional<std::uint64_t> published; published != least_work_wanted();) {
    published = least_work_wanted();
    for (const auto& place : thresholds_) {
      if (std::atomic<std::uint64_t>* threshold = place) *threshold = *published;
    }
  }
}

void Engine::publish_report() {
  try {
    if (session_) session_->publish({});
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

// Whoever asked for a report first, the launcher or an ancestor, keeps it for all.
Ledger* Engine::open_ledger() {
  try {
    const std::optional<SharedLedger> inherited = inherit_ledger();
    const bool ancestors = inherited && inherited->ledger->owner != getpid();
    if (!ancestors && settings_.wants_report()) session_.emplace(settings_, inherited);
    reports_ = ancestors || session_;
    if (ancestors) return inherited->ledger;
    if (session_) return &session_->ledger();
  } catch (const std::exception& error) {
    warn(fmt::format("{}; there will be no report", error.what()));
  }
  return new Ledger;
}

std::optional<Profile> Engine::open_profile() {
  if (settings_.what_if.empty() || !reports_) return std::nullopt;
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

}  // namespace outboard
