#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "devices/solver.hpp"
#include "memory/host_memory.hpp"
#include "memory/workspace.hpp"

namespace outboard {

// The device memory of one LAPACK call, whose needs come to light as it goes. What does not fit in
// the workspace is allocated apart, and the workspace grows to match for the next call.
class Arena final : public Scratch {
 public:
  // `slots` is pinned memory that lies idle while the device computes.
  Arena(Device& device, Workspace& workspace, std::span<std::byte> slots)
      : device_(device), workspace_(workspace), slots_(slots) {}

  // One call's use of the arena. Throws Declined if there is not even room for `least_bytes`.
  class Use {
   public:
    Use(Arena& arena, std::int64_t least_bytes) : arena_(arena) { arena_.begin(least_bytes); }
    ~Use() { arena_.end(); }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    Arena& arena_;
  };

  // Memory until the use ends. This too ends a loan. Throws Declined if the device is full.
  std::byte* take(std::int64_t bytes);
  std::byte* borrow(std::int64_t bytes) override;
  std::byte* borrow_pinned(std::int64_t bytes) override;

 private:
  struct Block {
    std::byte* data = nullptr;
    std::int64_t bytes = 0;
  };

  void begin(std::int64_t least_bytes);
  void end() noexcept;
  void release(Block& block) noexcept;

  Device& device_;
  Workspace& workspace_;
  std::span<std::byte> slots_;
  std::optional<PinnedMemory> pinned_;
  std::int64_t used_ = 0;   // of the workspace
  std::int64_t apart_ = 0;  // in the blocks and the loan
  std::int64_t taken_ = 0;
  std::int64_t peak_ = 0;
  std::vector<Block> blocks_;
  Block loan_;
};

}  // namespace outboard
