// Copies between any two kinds of memory.
#pragma once

#include "api/heap.hpp"

namespace outboard::api {

// A view of a matrix that starts at its place.
struct Placed {
  Matrix view;
  Place place{};
};

enum class Completion : std::uint8_t { now, later };

// The two may overlap.
void transfer(Placed to, Placed from, Completion completion);

// Rejects an argument that runs past the end of its allocation.
void require_room(const Placed& array, int position, std::string_view name);

}  // namespace outboard::api
