// Short measurements of this machine's rates, some tens of milliseconds in all on an idle one.
#pragma once

#include <cstdint>

#include "call/abi.hpp"
#include "engine/offloader.hpp"
#include "memory/host_memory.hpp"
#include "plan/rates.hpp"

namespace outboard {

// Fills in the latency and the rates of the link; false if the device has no room. Throws if it
// fails.
bool measure_link(Offloader& offloader, DeviceRates& rates);

// The rate of gemm on resident data; zero if the device has no room. Throws if it fails.
double measure_device_flops(Offloader& offloader, Precision precision);

// A square product on memory of its own.
class TrialProduct {
 public:
  TrialProduct(Precision precision, std::int64_t order);
  const Call& call() const { return call_; }

 private:
  HostMemory memory_;
  Call call_;
};

}  // namespace outboard
