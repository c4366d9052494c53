// The C functions for devices, settings and the report.
#include <fmt/format.h>

#include "api/devices.hpp"
#include "api/heap.hpp"
#include "api/status.hpp"
#include "report/render.hpp"
#include "system/host_description.hpp"

namespace outboard::api {
namespace {

// Returns whether all of it fits.
bool copy_text(const std::string& text, std::span<char> buffer) {
  if (!buffer.empty()) buffer[text.copy(buffer.data(), buffer.size() - 1)] = '\0';
  return text.size() < buffer.size();
}

outboard_device_info info_of(const DeviceDescription& description, std::int64_t free_memory) {
  outboard_device_info info{{},
                            description.total_memory,
                            free_memory,
                            description.cores,
                            description.threads,
                            description.megahertz,
                            description.can_map ? 1 : 0,
                            description.row_alignment,
                            description.driver_version,
                            description.blas_version};
  copy_text(description.name, info.name);
  return info;
}

outboard_device_info describe(int number) {
  if (number == OUTBOARD_HOST) return info_of(host_description(), host_free_memory());
  const Shield shield;
  return started_device(checked_device(number)).exclusively([](Device& device, auto&...) {
    return info_of(device.describe(), device.free_memory());
  });
}

// Nothing for the host.
std::optional<std::size_t> party(int number) {
  return number == OUTBOARD_HOST ? std::nullopt : std::optional(checked_device(number));
}

void set_memory_cap(int number, std::int64_t bytes) {
  const Members named = devices_named(number);
  if (bytes < least_memory_cap) {
    reject_argument(2, "bytes",
                    fmt::format("is {}, and must be {} or more", bytes, least_memory_cap));
  }
  const Shield shield;
  for (std::size_t device = 0; device < team().size(); ++device) {
    if (!named[device]) continue;
    const bool lower = bytes < team()[device].memory_cap();
    team()[device].set_memory_cap(bytes);
    if (lower) heap().empty_pool(device);
  }
}

void free_cached_memory(int number) {
  const Members named = number == OUTBOARD_HOST ? Members{} : devices_named(number);
  const Shield shield;
  if (number == OUTBOARD_HOST || number == OUTBOARD_ALL_DEVICES) {
    heap().empty_pool(std::nullopt);
    engine().dispatcher().array_pool().release_idle();
  }
  for (std::size_t device = 0; device < team().size(); ++device) {
    Offloader* offloader = team()[device].started();
    if (!named[device] || offloader == nullptr) continue;
    heap().empty_pool(device);
    offloader->exclusively([](Device&, Queues&, Stager&, Workspace& room) { room.release(); });
  }
}

void report(outboard_report_format format, char* buffer, std::size_t size, std::size_t* needed) {
  if (format != OUTBOARD_REPORT_TABLE && format != OUTBOARD_REPORT_JSON)
    reject_argument(1, "format", "is neither OUTBOARD_REPORT_TABLE nor OUTBOARD_REPORT_JSON");
  if (buffer == nullptr && (size > 0 || needed == nullptr)) reject_argument(2, "buffer", "is null");
  const Shield shield;
  const Ledger& ledger = engine().ledger();
  const std::string text =
      format == OUTBOARD_REPORT_JSON
          ? render_json(ledger, engine().settings().rank, false)
          : render_table(ledger, "Nor has a routine of the library been called.");
  if (needed != nullptr) *needed = text.size() + 1;
  if (buffer != nullptr && !copy_text(text, {buffer, size})) {
    reject_argument(3, "size",
                    fmt::format("is {}, and the report needs {}", size, text.size() + 1));
  }
}

constexpr std::array offloads{Offload::automatic, Offload::always, Offload::never};

}  // namespace
}  // namespace outboard::api

using outboard::engine;
using outboard::api::checked_device;
using outboard::api::guarded;
using outboard::api::reject_argument;
using outboard::api::required;
using outboard::api::team;

outboard_status outboard_device_count(int* count) {
  return guarded(__func__, [&] { required(count, 1, "count") = outboard::api::device_count(); });
}

outboard_status outboard_start_device(int device) {
  return guarded(__func__, [&] { outboard::api::started_device(checked_device(device)); });
}

outboard_status outboard_describe_device(int device, outboard_device_info* info) {
  return guarded(__func__, [&] {
    outboard_device_info& result = required(info, 2, "info");
    result = outboard::api::describe(device);
  });
}

outboard_status outboard_select_device(int device) {
  return guarded(__func__, [&] {
    outboard::api::select_device(
        device == OUTBOARD_ALL_DEVICES ? std::nullopt : std::optional(checked_device(device)));
  });
}

outboard_status outboard_executing_device(int* device) {
  return guarded(__func__, [&] {
    int& result = required(device, 1, "device");
    result = static_cast<int>(outboard::api::executing_device());
  });
}

outboard_status outboard_set_offload(outboard_offload offload) {
  using outboard::api::offloads;
  return guarded(__func__, [&] {
    const auto index = static_cast<std::size_t>(offload);
    if (index >= offloads.size()) reject_argument(1, "offload", "is not an outboard_offload");
    engine().dispatcher().set_offload(offloads[index]);
    engine().attach_interposer();
  });
}

outboard_status outboard_get_offload(outboard_offload* offload) {
  using outboard::api::offloads;
  return guarded(__func__, [&] {
    const auto* found =
        std::find(offloads.begin(), offloads.end(), engine().dispatcher().offload());
    required(offload, 1, "offload") = static_cast<outboard_offload>(found - offloads.begin());
  });
}

outboard_status outboard_set_work_division(int device, double share) {
  return guarded(__func__, [&] {
    const std::optional<std::size_t> party = outboard::api::party(device);
    const bool automatic = share == OUTBOARD_AUTO_SHARE;
    if (!automatic && !(share >= 0 && share <= 1)) {
      reject_argument(2, "share",
                      fmt::format("is {}, and must be from 0 to 1, or OUTBOARD_AUTO_SHARE", share));
    }
    engine().dispatcher().set_share(party, automatic ? std::nullopt : std::optional(share));
  });
}

outboard_status outboard_get_work_division(int device, double* share) {
  return guarded(__func__, [&] {
    const std::optional<double> asked = engine().dispatcher().share(outboard::api::party(device));
    required(share, 2, "share") = asked.value_or(OUTBOARD_AUTO_SHARE);
  });
}

outboard_status outboard_set_memory_cap(int device, int64_t bytes) {
  return guarded(__func__, [&] { outboard::api::set_memory_cap(device, bytes); });
}

outboard_status outboard_get_memory_cap(int device, int64_t* bytes) {
  return guarded(__func__, [&] {
    const std::int64_t cap = team()[checked_device(device)].memory_cap();
    required(bytes, 2, "bytes") = cap;
  });
}

outboard_status outboard_set_host_threads(int threads) {
  using outboard::most_threads;
  return guarded(__func__, [&] {
    if (threads < 0 || threads > most_threads) {
      reject_argument(1, "threads",
                      fmt::format("is {}, and must be from 0 to {}", threads, most_threads));
    }
    const outboard::Shield shield;
    for (std::size_t device = 0; device < team().size(); ++device)
      team()[device].set_threads(threads);
  });
}

outboard_status outboard_get_host_threads(int* threads) {
  return guarded(__func__, [&] { required(threads, 1, "threads") = team()[0].staging_threads(); });
}

outboard_status outboard_free_cached_memory(int device) {
  return guarded(__func__, [&] { outboard::api::free_cached_memory(device); });
}

outboard_status outboard_report(outboard_report_format format, char* buffer, size_t size,
                                size_t* needed) {
  return guarded(__func__, [&] { outboard::api::report(format, buffer, size, needed); });
}
