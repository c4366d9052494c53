// How a legacy interface limits and follows the calls that it does not make itself. It belongs to
// the build that made the engine.
#pragma once

#include <optional>
#include <span>

#include "call/call.hpp"
#include "engine/outcome.hpp"

namespace outboard {

struct CallRecord {
  Function function;
  std::optional<Reason> kept{};  // why the host made the call, or finished it
  bool refused = false;          // it was not made at all
  double seconds = 0;
  double host_share = 0;
  double host_seconds = 0;
  std::span<const DevicePart> parts{};  // a device has one for each product of a batch
};

// The thread that makes a call makes these calls too.
class Overseer {
 public:
  // A reason to keep a call on the host, if all of its operands are there. `product` is null
  // outside level 3.
  virtual std::optional<Reason> veto(Function function, const Call* product) noexcept = 0;
  // Whether the host may make a call for which the device is absent, full or broken.
  virtual bool allows_fallback() noexcept = 0;
  virtual void note(const CallRecord& record) noexcept = 0;

 protected:
  ~Overseer() = default;
};

}  // namespace outboard

// From here on it sees calls of every size. It must last as long as the process.
extern "C" [[gnu::visibility("default")]] void outboard_engine_oversee(
    outboard::Overseer* overseer);
