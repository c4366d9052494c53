// The engine's devices, as the library's callers number and select them.
#pragma once

#include <optional>

#include "engine/engine.hpp"

namespace outboard::api {

inline Team& team() {
  return engine().dispatcher().team();
}

// Zero, or all that the settings select.
int device_count();

// The position of the device whose number is a function's first argument. Throws if there is none.
std::size_t checked_device(int number);
// The same, or all for OUTBOARD_ALL_DEVICES.
Members devices_named(int number);

// For this thread. Nothing stands for all.
void select_device(std::optional<std::size_t> device);
Members selected_devices();
// Throws if none is usable.
std::size_t executing_device();

// Starts it if need be. Throws if it is unusable.
Offloader& started_device(std::size_t device);
[[noreturn]] void throw_unusable(std::size_t device);

// The device that holds memory from the vendor's own allocator. Throws if it is not one of ours.
std::optional<std::size_t> foreign_holder(const void* address);

// Does nothing unless the device has started. Throws DeviceError.
void wait_for(std::size_t device, void (Offloader::*action)());

// Waits for queued copies to and from the host's memory, but those of one device. Throws if one was
// lost, unless this thread has been told so before.
void settle_copies(std::optional<std::size_t> except = std::nullopt);
// For callers whose status nobody may read: it never throws.
void drain_copies();

}  // namespace outboard::api
