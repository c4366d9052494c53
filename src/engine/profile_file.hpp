// Profiles as JSON. Users keep these files, so every later release must read version 1.
#pragma once

#include <filesystem>
#include <string>

#include "plan/what_if.hpp"

namespace outboard {

// The file of that name if there is one, and otherwise the shipped profile, such as h100. Throws
// std::invalid_argument if there is neither.
std::filesystem::path find_profile(const std::string& name);

// Throws std::invalid_argument with the cause.
Profile read_profile(const std::filesystem::path& path);
std::string profile_text(const Profile& profile);

}  // namespace outboard
