// The families of names under which BLAS libraries export their functions.
#pragma once

#include <array>
#include <cstdint>

#include "call/abi.hpp"

// Each row: an identifier, the convention, the prefix, the suffix, and the integer width where the
// name settles it. The arguments after X are passed through to it.
#define OUTBOARD_FORTRAN_NAMINGS(X, ...)                    \
  X(fortran, fortran, , _, unknown, __VA_ARGS__)            \
  X(fortran_64, fortran, , _64_, wide, __VA_ARGS__)         \
  X(scipy_fortran, fortran, scipy_, _, narrow, __VA_ARGS__) \
  X(scipy_fortran_64, fortran, scipy_, _64_, wide, __VA_ARGS__)

#define OUTBOARD_CBLAS_NAMINGS(X, ...)                        \
  X(cblas, cblas, cblas_, , unknown, __VA_ARGS__)             \
  X(cblas_openblas_64, cblas, cblas_, 64_, wide, __VA_ARGS__) \
  X(cblas_netlib_64, cblas, cblas_, _64, wide, __VA_ARGS__)   \
  X(scipy_cblas, cblas, scipy_cblas_, , narrow, __VA_ARGS__)  \
  X(scipy_cblas_64, cblas, scipy_cblas_, 64_, wide, __VA_ARGS__)

#define OUTBOARD_NAMINGS(X, ...) \
  OUTBOARD_FORTRAN_NAMINGS(X, __VA_ARGS__) OUTBOARD_CBLAS_NAMINGS(X, __VA_ARGS__)

namespace outboard::preload {

#define OUTBOARD_ENUMERATOR(name, ...) name,
enum class Naming : std::uint8_t { OUTBOARD_NAMINGS(OUTBOARD_ENUMERATOR, ) };
#undef OUTBOARD_ENUMERATOR

struct NamingRow {
  Convention convention;
  const char* prefix;
  const char* suffix;
  IntegerWidth width;
};

#define OUTBOARD_ROW(name, convention, prefix, suffix, width, ...) \
  NamingRow{Convention::convention, #prefix, #suffix, IntegerWidth::width},
inline constexpr std::array namings{OUTBOARD_NAMINGS(OUTBOARD_ROW, )};
#undef OUTBOARD_ROW

constexpr const NamingRow& row_of(Naming naming) {
  return namings[static_cast<std::size_t>(naming)];
}

}  // namespace outboard::preload
