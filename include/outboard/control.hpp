// Devices, settings and the report. outboard.h describes the C function behind each of these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "outboard/error.hpp"

namespace outboard {
inline namespace v1 {

// These stand in for a device's number.
inline constexpr int host = OUTBOARD_HOST;
inline constexpr int all_devices = OUTBOARD_ALL_DEVICES;

inline constexpr double automatic_share = OUTBOARD_AUTO_SHARE;
inline constexpr std::int64_t no_cap = OUTBOARD_NO_CAP;

struct DeviceInfo {
  std::string name;
  std::int64_t total_memory;  // bytes
  std::int64_t free_memory;
  int cores;    // a GPU's multiprocessors
  int threads;  // that can be under way at once
  int megahertz;
  bool can_map;       // whether it can use zero-copy memory
  int row_alignment;  // bytes, for the rows of an image that it reads in place
  // As CUDA writes them, 13000 for 13.0. Zero where there is no such thing.
  int driver_version;
  int blas_version;
};

enum class Offload : std::uint8_t {
  automatic = OUTBOARD_OFFLOAD_AUTO,
  always = OUTBOARD_OFFLOAD_ALWAYS,
  never = OUTBOARD_OFFLOAD_NEVER
};

enum class ReportFormat : std::uint8_t {
  table = OUTBOARD_REPORT_TABLE,
  json = OUTBOARD_REPORT_JSON
};

inline int device_count() {
  int count = 0;
  detail::throw_if_failed(outboard_device_count(&count));
  return count;
}

inline void start_device(int device) {
  detail::throw_if_failed(outboard_start_device(device));
}

inline DeviceInfo describe_device(int device) {
  outboard_device_info info{};
  detail::throw_if_failed(outboard_describe_device(device, &info));
  return {info.name,           info.total_memory, info.free_memory,  info.cores,
          info.threads,        info.megahertz,    info.can_map != 0, info.row_alignment,
          info.driver_version, info.blas_version};
}

// For this thread alone.
inline void select_device(int device) {
  detail::throw_if_failed(outboard_select_device(device));
}

inline int executing_device() {
  int device = 0;
  detail::throw_if_failed(outboard_executing_device(&device));
  return device;
}

inline void set_offload(Offload mode) {
  detail::throw_if_failed(outboard_set_offload(static_cast<outboard_offload>(mode)));
}

inline Offload offload() {
  outboard_offload mode{};
  detail::throw_if_failed(outboard_get_offload(&mode));
  return static_cast<Offload>(mode);
}

inline void set_work_division(int device, double share) {
  detail::throw_if_failed(outboard_set_work_division(device, share));
}

inline double work_division(int device) {
  double share = 0;
  detail::throw_if_failed(outboard_get_work_division(device, &share));
  return share;
}

inline void set_memory_cap(int device, std::int64_t bytes) {
  detail::throw_if_failed(outboard_set_memory_cap(device, bytes));
}

inline std::int64_t memory_cap(int device) {
  std::int64_t bytes = 0;
  detail::throw_if_failed(outboard_get_memory_cap(device, &bytes));
  return bytes;
}

inline void set_host_threads(int threads) {
  detail::throw_if_failed(outboard_set_host_threads(threads));
}

inline int host_threads() {
  int threads = 0;
  detail::throw_if_failed(outboard_get_host_threads(&threads));
  return threads;
}

inline void free_cached_memory(int device = all_devices) {
  detail::throw_if_failed(outboard_free_cached_memory(device));
}

inline std::string report(ReportFormat format = ReportFormat::table) {
  const auto c_format = static_cast<outboard_report_format>(format);
  std::size_t needed = 0;
  detail::throw_if_failed(outboard_report(c_format, nullptr, 0, &needed));
  // Other threads' calls may lengthen the report between measuring and fetching it.
  for (;;) {
    std::string text(2 * needed, '\0');
    const outboard_status status = outboard_report(c_format, text.data(), text.size(), &needed);
    if (needed > text.size()) continue;
    detail::throw_if_failed(status);
    text.resize(needed - 1);
    return text;
  }
}

}  // namespace v1
}  // namespace outboard
