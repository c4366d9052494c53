// The best rates that a device has shown on this machine, kept so that a later program can judge
// it without starting it. Losing the cache, or being unable to write it, does no harm.
#pragma once

#include <ctime>
#include <filesystem>
#include <string>

#include "plan/rates.hpp"

namespace outboard {

// The place for one kind of knowledge about a device. Empty if there is nowhere to keep it.
std::filesystem::path cache_path(const std::string& kind, const std::string& identity);

// Stands for the gemm rate in a precision that the device lacks, and never expires.
inline constexpr double lacking_precision = 1;

// What a program that has not started the device should go by: the remembered rates, and `assumed`
// for the rest. Poorer rates than those expire, since they may be from a busy moment, and would
// keep every later program from measuring again.
DeviceRates expected_rates(const std::string& identity, const DeviceRates& assumed,
                           std::time_t now) noexcept;

// Returns the better of these rates and the earlier ones, which is what is kept. A precision that
// was not measured has a rate of zero.
DeviceRates remember_rates(const std::string& identity, const DeviceRates& rates,
                           std::time_t now) noexcept;

// The same for rates that were measured under limits, and so may improve or confirm what is
// remembered, but are not worth keeping on their own.
void renew_rates(const std::string& identity, const DeviceRates& rates, std::time_t now) noexcept;

}  // namespace outboard
