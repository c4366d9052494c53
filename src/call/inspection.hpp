#pragma once

#include <algorithm>
#include <array>
#include <bitset>

#include "call/matrix.hpp"

namespace outboard {

// What the library, which answers for its own arguments, learns of them as a call is decoded.
// Positions are those of the Fortran form.
struct Inspection {
  std::bitset<most_arguments> resident{};       // set beforehand
  std::array<Matrix, most_arguments> arrays{};  // the most that the call may touch of each
  int culprit = most_arguments;                 // the first invalid argument

  void blame(int position) { culprit = std::min(culprit, position); }

  void note(int position, Matrix& view) {
    view.resident = resident[position];
    if (view.rows * view.columns > arrays[position].rows * arrays[position].columns)
      arrays[position] = view;
  }
};

}  // namespace outboard
