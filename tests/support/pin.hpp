#pragma once

#include "engine/offloader.hpp"
#include "support/problem.hpp"

namespace outboard::testing {

// Pins a problem's operands while it exists.
struct Pin {
  Pin(Offloader& owner, Problem& problem) : offloader(owner), start(problem.storage().data()) {
    offloader.exclusively(
        [&](Device& device, auto&...) { device.pin(start, std::ssize(problem.storage())); });
  }
  ~Pin() {
    offloader.exclusively([&](Device& device, auto&...) { device.unpin(start); });
  }
  Offloader& offloader;
  std::byte* start;
};

}  // namespace outboard::testing
