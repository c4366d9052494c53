// How BLAS functions take their arguments. Shared by the interposer and the engine.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "call/routines.hpp"

namespace outboard {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "a 32-bit size is read from the low half of a 64-bit one");

enum class Convention : std::uint8_t { fortran, cblas };
enum class IntegerWidth : std::uint8_t { unknown, narrow, wide };

inline constexpr int cblas_row_major = 101;
inline constexpr int cblas_column_major = 102;
inline constexpr int cblas_left = 141;

// A host BLAS or LAPACK, under one family of names. Functions that it lacks are null.
struct Library {
  Convention convention = Convention::fortran;
  IntegerWidth width = IntegerWidth::narrow;
  std::array<void*, Function::count> functions{};
  const Library* blas = nullptr;  // the one that has its gemm, where that is another

  void* operator[](Function function) const { return functions[function.index()]; }
  const Library& arithmetic() const { return blas == nullptr ? *this : *blas; }
};

struct Inspection;

// A call as the program made it. Each argument is given by the address of its value, as Fortran
// does, whichever convention the program used.
struct RawCall {
  Function function;
  int order = cblas_column_major;
  std::array<const void*, most_arguments> arguments{};
  std::uint64_t work = UINT64_MAX;   // see plan/threshold.hpp
  bool from_lapack = false;          // a step of one of the host's own routines
  Inspection* inspection = nullptr;  // filled in as the call is decoded
};

constexpr std::int64_t integer_bytes(IntegerWidth width) {
  return width == IntegerWidth::wide ? 8 : 4;
}

inline std::int64_t read_size(const void* address, IntegerWidth width) {
  std::int32_t low = 0;
  std::int64_t whole = 0;
  if (width == IntegerWidth::wide) {
    __builtin_memcpy(&whole, address, sizeof whole);
    return whole;
  }
  __builtin_memcpy(&low, address, sizeof low);
  return low;
}

// A CBLAS size is declared 64 bits wide for every library: a 32-bit one occupies the same
// register or stack slot, and ignores the upper half.
template <Argument argument, Precision precision>
constexpr auto cblas_parameter() {
  constexpr bool real =
      !is_complex(precision) || argument == Argument::real_alpha || argument == Argument::real_beta;
  if constexpr (is_flag(argument)) {
    return int{};
  } else if constexpr (is_size(argument)) {
    return std::int64_t{};
  } else if constexpr (is_matrix(argument) || !real) {
    return static_cast<const void*>(nullptr);
  } else {
    return std::conditional_t<is_single(precision), float, double>{};
  }
}

template <Routine routine, Precision precision, std::size_t position>
using CblasParameter = decltype(cblas_parameter<row_of(routine).arguments[position], precision>());

// What a function leaves in the register for a floating-point result, to be passed back unread: a
// norm in either precision or, from a subroutine, nothing of meaning.
using Returned = double;

template <typename... Parameters>
[[gnu::always_inline]] inline Returned call_function(void* function, Parameters... arguments) {
  return reinterpret_cast<Returned (*)(Parameters...)>(function)(arguments...);
}

// Fortran appends a hidden length for each flag. Some callers omit them, so they are never read;
// a callee compiled from Fortran may use their stack slots, so the most there can be are passed.
template <typename... Addresses>
[[gnu::always_inline]] inline Returned call_fortran(void* function, Addresses... arguments) {
  constexpr std::size_t length = 1;
  return call_function(function, arguments..., length, length, length, length);
}

// The same for a routine that is known only at run time: every argument past its own is a length.
template <typename Result = Returned>
Result call_raw(void* function, const RawCall& raw) {
  std::array<std::uintptr_t, most_arguments + 4> words{};
  words.fill(1);
  for (std::size_t position = 0; position < row_of(raw.function.routine).arguments.size();
       ++position) {
    words[position] = reinterpret_cast<std::uintptr_t>(raw.arguments[position]);
  }
  return std::apply(
      [&](auto... word) {
        return reinterpret_cast<Result (*)(decltype(word)...)>(function)(word...);
      },
      words);
}

}  // namespace outboard
