// A started device with what it takes to run calls on it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "call/abi.hpp"
#include "engine/lapack_runner.hpp"
#include "engine/pipeline.hpp"
#include "memory/workspace.hpp"
#include "plan/reason.hpp"

namespace outboard {

struct Outcome {
  // Why the device did not do its part; nothing if it did.
  std::optional<Reason> setback{};
  std::string message{};
  // After a setback, the output may be just as it was. Then the call is still to be made.
  bool untouched = false;
  Traffic traffic{};
  double device_seconds = 0;
  double host_seconds = 0;  // of the host's share

  // Keeps the first setback.
  void add(const Outcome& other) {
    if (other.setback && !setback) {
      setback = other.setback;
      message = other.message;
    }
    traffic += other.traffic;
    device_seconds += other.device_seconds;
    host_seconds += other.host_seconds;
  }
};

class Offloader {
 public:
  Offloader(std::unique_ptr<Device> device, int threads, std::int64_t memory_cap);

  // Computes the call, or a band of it, and returns the tiles that a setback has left for the host,
  // unless the output is untouched. Callers on several threads take turns.
  std::vector<Tile> run(const Call& call, const std::optional<Tile>& band,
                        Outcome& outcome) noexcept;

  // Throws Declined if the device cannot do LAPACK.
  void start_solver();
  // Once the solver has started. After a setback the call is always still to be made.
  Outcome run(const LapackCall& call);

  // Why the device failed, if it has; then it is not trusted again. Any thread may ask.
  std::string_view failure() const { return failed_ ? failure_ : std::string_view(); }

  // Runs `body(device, queues, stager, workspace)` with the device to itself.
  template <typename Body>
  auto exclusively(Body&& body) {
    const std::lock_guard lock(mutex_);
    return body(*device_, queues_, stager_, workspace_);
  }

 private:
  std::optional<Schedule> prepare(const Call& call, const std::optional<Tile>& band);
  void note_setback(Outcome& outcome, Reason reason, const std::string& message);

  std::mutex mutex_;
  std::unique_ptr<Device> device_;
  Queues queues_;
  Workspace workspace_;
  Stager stager_;
  std::optional<LapackRunner> lapack_;
  std::string failure_;  // written once, before `failed_`
  std::atomic<bool> failed_ = false;
};

}  // namespace outboard
