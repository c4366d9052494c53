// Values as users type them. Case and surrounding spaces do not matter. Each function throws
// std::invalid_argument with what it expected.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "settings/device_choice.hpp"

namespace outboard {

// Trimmed and in lower case.
std::string normalised(std::string_view text);

std::int64_t parse_bytes(std::string_view text);
std::int64_t parse_count(std::string_view text, std::int64_t most);
double parse_fraction(std::string_view text);
bool parse_switch(std::string_view text);

// A list of devices. `auto` adds none.
std::vector<DeviceChoice> parse_devices(std::string_view text);

}  // namespace outboard
