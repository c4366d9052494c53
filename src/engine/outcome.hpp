// What came of giving a call to one or more devices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/reason.hpp"

namespace outboard {

struct Traffic {
  std::int64_t to_device = 0;
  std::int64_t from_device = 0;
  std::int64_t staged = 0;  // the bytes, either way, that went through a slot

  void operator+=(const Traffic& more) {
    to_device += more.to_device;
    from_device += more.from_device;
    staged += more.staged;
  }
};

struct DevicePart {
  std::size_t device = 0;
  double share = 1;  // of the call's operations
  double seconds = 0;
  Traffic traffic{};
};

struct Outcome {
  // Why the device did not do its part; nothing if it did.
  std::optional<Reason> setback{};
  std::string message{};
  // After a setback, the output may be just as it was. Then the call is still to be made.
  bool untouched = false;
  Traffic traffic{};
  double device_seconds = 0;
  double host_seconds = 0;          // of the host's share
  std::vector<DevicePart> parts{};  // empty if one device had all but the host's share

  // Keeps the first setback.
  void add(const Outcome& other) {
    if (other.setback && !setback) {
      setback = other.setback;
      message = other.message;
    }
    traffic += other.traffic;
    device_seconds += other.device_seconds;
    host_seconds += other.host_seconds;
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
  }
};

}  // namespace outboard
