#include "api/devices.hpp"

#include <fmt/format.h>

#include "api/status.hpp"
#include "devices/catalog.hpp"
#include "system/threads.hpp"

namespace outboard::api {
namespace {

thread_local std::optional<std::size_t> selection;
thread_local Members known_to_have_failed;

bool touches_host(std::size_t device) {
  const Offloader* offloader = team()[device].started();
  return offloader != nullptr && offloader->touches_host();
}

// Why this process has no such device; empty if it has.
std::string absence_of(std::size_t device) {
  const Shield shield;
  Accelerator& accelerator = team()[device];
  const Accelerator::Status status = accelerator.status();
  if (status.unusable == Reason::forked) {
    return std::string(reason_texts[static_cast<std::size_t>(Reason::forked)].meaning);
  }
  if (status.unusable == Reason::no_device) return std::string(status.problem);
  if (status.started() || is_plainly_present(accelerator.choice())) return {};
  try {
    const SignalsBlocked blocked;  // the driver starts threads
    require_device(accelerator.choice());
    return {};
  } catch (const DeviceError& error) {
    return error.what();
  }
}

// Of each kind among the devices that may be present.
const std::vector<std::pair<std::string, Plugin*>>& plugins() {
  static const auto* const found = [] {
    const Shield shield;
    auto* kinds = new std::vector<std::pair<std::string, Plugin*>>;
    for (std::size_t device = 0; device < team().size(); ++device) {
      const std::string& kind = team()[device].choice().kind;
      const auto same = [&](const auto& known) { return known.first == kind; };
      if (!team()[device].status().unusable && std::none_of(kinds->begin(), kinds->end(), same))
        kinds->emplace_back(kind, &load_plugin(kind));
    }
    return kinds;
  }();
  return *found;
}

}  // namespace

int device_count() {
  for (std::size_t device = 0; device < team().size(); ++device) {
    if (absence_of(device).empty()) return static_cast<int>(team().size());
  }
  return 0;
}

std::size_t checked_device(int number) {
  const auto device = static_cast<std::size_t>(number);
  if (number < 0 || device >= team().size()) {
    reject_argument(1, "device",
                    fmt::format("is {}, but the devices that OUTBOARD_DEVICE selects number {}, "
                                "and count from 0",
                                number, device_count()));
  }
  if (!absence_of(device).empty()) throw_unusable(device);
  return device;
}

Members devices_named(int number) {
  return number == OUTBOARD_ALL_DEVICES ? team().everyone() : Members().set(checked_device(number));
}

void select_device(std::optional<std::size_t> device) {
  selection = device;
}

Members selected_devices() {
  return selection ? Members().set(*selection) : all_members;
}

std::size_t executing_device() {
  if (selection) return *selection;
  for (std::size_t device = 0; device < team().size(); ++device) {
    if (absence_of(device).empty() && !team()[device].status().unusable) return device;
  }
  throw_unusable(0);
}

Offloader& started_device(std::size_t device) {
  if (Offloader* offloader = team()[device].started()) return *offloader;
  const Shield shield;
  Offloader* offloader = team().ready(std::nullopt, false, Members().set(device));
  if (offloader == nullptr) throw_unusable(device);
  return *offloader;
}

void throw_unusable(std::size_t device) {
  const Accelerator::Status status = team()[device].status();
  const bool failed = status.unusable == Reason::device_failed;
  throw Failure(failed ? OUTBOARD_DEVICE_FAILED : OUTBOARD_NO_DEVICE,
                fmt::format("cannot use device {} ({}): {}", device, team()[device].id(),
                            failed ? std::string(status.problem) : absence_of(device)));
}

std::optional<std::size_t> foreign_holder(const void* address) {
  for (const auto& [kind, plugin] : plugins()) {
    const std::optional<int> index = plugin->holder_of(address);
    if (!index) continue;
    for (std::size_t device = 0; device < team().size(); ++device) {
      const DeviceChoice& choice = team()[device].choice();
      if (choice.kind == kind && choice.index == *index) return device;
    }
    throw Failure(OUTBOARD_NO_DEVICE,
                  fmt::format("{} is an address on {}:{}; add that to OUTBOARD_DEVICE", address,
                              kind, *index));
  }
  return std::nullopt;
}

void wait_for(std::size_t device, void (Offloader::*action)()) {
  try {
    if (Offloader* offloader = team()[device].started()) (offloader->*action)();
  } catch (const DeviceError&) {
    known_to_have_failed.set(device);
    throw;
  }
}

void settle_copies(std::optional<std::size_t> except) {
  for (std::size_t device = 0; device < team().size(); ++device) {
    if (device != except && !known_to_have_failed[device] && touches_host(device))
      wait_for(device, &Offloader::wait);
  }
}

void drain_copies() {
  for (std::size_t device = 0; device < team().size(); ++device) {
    try {
      if (touches_host(device)) team()[device].started()->wait();
    } catch (const DeviceError&) {
      // The next call that reads the host's memory will say so.
    }
  }
}

}  // namespace outboard::api
