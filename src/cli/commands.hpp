// The launcher's commands. Each returns the exit status.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "settings/settings.hpp"

namespace outboard::cli {

// A request that cannot be met: the launcher prints the cause and exits with status 2.
using Refusal = std::invalid_argument;

// Throws a Refusal if a device that the settings name is absent.
void require_named_devices(const Settings& settings);

int run_program(const Settings& settings, const std::vector<std::string>& command);
int list_devices(const Settings& settings, bool json);
int doctor(const std::vector<std::string>& command);

struct BenchOptions {
  std::vector<std::string> routines;
  std::int64_t largest = 8192;
  std::string blas;
  std::string profile;
};
int bench(const Settings& settings, const BenchOptions& options);
int write_profile(const Settings& settings, const BenchOptions& options);

}  // namespace outboard::cli
