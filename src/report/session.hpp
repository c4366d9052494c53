// The shared file that holds a ledger, from its making to the report.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "report/ledger.hpp"
#include "settings/settings.hpp"

namespace outboard {

// Mapped for the life of the process.
struct SharedLedger {
  std::filesystem::path path;
  Ledger* ledger = nullptr;
};

// The ledger that an ancestor of this process made, if there is one and it still exists.
std::optional<SharedLedger> inherit_ledger();

class ReportSession {
 public:
  // Makes a ledger and tells future children of it; or carries on with the one that this process
  // made before it called exec. Throws now if the report could not be written later.
  explicit ReportSession(const Settings& settings, const std::optional<SharedLedger>& own = {});

  Ledger& ledger() const { return *shared_.ledger; }

  // Prints and writes what the settings asked for, unless this is a forked copy of the owner.
  // `obstacle` is a known cause, if any, for the program's calls to escape us.
  void publish(const std::string& obstacle) const;

  // Removes the shared file.
  void discard() const;

 private:
  bool table_;
  std::optional<Rank> rank_;
  std::filesystem::path json_;
  SharedLedger shared_;
};

}  // namespace outboard
