#include "system/host_description.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "system/control_groups.hpp"
#include "system/cores.hpp"

namespace outboard {
namespace {

// The text after the colon, on the first line of a file under /proc that starts with `key`.
std::string proc_field(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(" \t", line.find(':') + 1);
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

std::int64_t proc_number(const char* path, std::string_view key) {
  return std::strtoll(proc_field(path, key).c_str(), nullptr, 10);
}

}  // namespace

DeviceDescription host_description() {
  const std::string model = proc_field("/proc/cpuinfo", "model name");
  return {.name = model.empty() ? "CPU" : model,
          .total_memory = proc_number("/proc/meminfo", "MemTotal") * 1024,
          .cores = usable_cores(),
          .megahertz = static_cast<int>(proc_number("/proc/cpuinfo", "cpu MHz")),
          .threads = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN))};
}

std::int64_t host_free_memory() {
  return std::min(proc_number("/proc/meminfo", "MemAvailable") * 1024, memory_left_in_groups("/"));
}

}  // namespace outboard
