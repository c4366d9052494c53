// A routine's arguments as C takes them: those of Fortran, with numbers by value, no workspaces and
// no info, and at the end an address for a function's value.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "call/routines.hpp"

namespace outboard {

enum class Passing : std::uint8_t {
  letter,
  size,
  number,
  array,     // of numbers
  integers,  // an array of 32-bit ones
  index,     // the address of a 64-bit one
};

struct Parameter {
  Argument argument = Argument::other;
  int position = -1;  // in the Fortran form, or for a result just past its end
  Passing passing = Passing::size;
  Precision precision = Precision::s;  // of a number or an array
  bool written = false;
  std::string_view name;

  constexpr bool by_address() const { return passing >= Passing::array; }
};

// Those of a function that the library has, in order.
std::span<const Parameter> parameters_of(Function function);

// Of an array that the routine takes.
bool is_written(Routine routine, Argument argument);

constexpr bool in_library(Routine routine) {
  return has_device_form(routine) && routine != Routine::gemm_batch;
}

}  // namespace outboard
