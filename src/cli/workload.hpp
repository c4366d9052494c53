#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "call/call.hpp"
#include "memory/host_memory.hpp"

namespace outboard::cli {

// A call on square matrices of random numbers in ordinary memory, which can be made again and
// again.
class Workload {
 public:
  Workload(Function function, std::int64_t order);
  const Call& call() const { return call_; }

 private:
  HostMemory memory_;
  Call call_;
};

}  // namespace outboard::cli
