// What the interposer and the library share in a process: its settings, devices and report.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "engine/dispatcher.hpp"
#include "report/session.hpp"

namespace outboard {

void warn(const std::string& message);

// Any thread may call any member.
class Engine {
 public:
  const Settings& settings() const { return settings_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  // The report's, or else one of this process's own.
  Ledger& ledger() { return *ledger_; }

  // Whether someone wants to hear of the smallest calls too.
  bool sees_all() const { return reports_ || dispatcher_.overseen(); }

  // See outboard_engine_attach.
  void attach(std::atomic<std::uint64_t>& threshold);
  // For a change in the calls that are wanted, of which an interposer that has seen only small ones
  // would not hear.
  void attach_interposer();
  void publish_threshold();

  void publish_report();

 private:
  Ledger* open_ledger();
  std::optional<Profile> open_profile();
  std::uint64_t least_work_wanted() const;

  Settings settings_ = settings_from_environment(
      [](const std::string& complaint) { warn(complaint + "; using the default"); });
  std::optional<ReportSession> session_;
  bool reports_ = false;
  Ledger* const ledger_ = open_ledger();
  const std::optional<Profile> profile_ = open_profile();
  Dispatcher dispatcher_{settings_, ledger_, profile_};
  // A process may have the launcher's interposer, and one that it links.
  std::array<std::atomic<std::atomic<std::uint64_t>*>, 4> thresholds_{};
};

// Made at first use, and never destroyed: calls may come from atexit handlers, and from threads
// that outlive main.
Engine& engine();

}  // namespace outboard
