// The one table of routines. The interposer includes it, so nothing here needs a C++ runtime.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// Each row: the routine, how many arguments its Fortran form has, and its precisions.
#define OUTBOARD_ROUTINES(ALL_PRECISIONS, COMPLEX_ONLY) \
  ALL_PRECISIONS(gemm, 13)                              \
  ALL_PRECISIONS(symm, 12)                              \
  COMPLEX_ONLY(hemm, 12)                                \
  ALL_PRECISIONS(syrk, 10)                              \
  COMPLEX_ONLY(herk, 10)                                \
  ALL_PRECISIONS(syr2k, 12)                             \
  COMPLEX_ONLY(her2k, 12)                               \
  ALL_PRECISIONS(trmm, 11)                              \
  ALL_PRECISIONS(trsm, 11)

namespace outboard {

enum class Precision : std::uint8_t { s, d, c, z };
inline constexpr std::array precisions{Precision::s, Precision::d, Precision::c, Precision::z};

constexpr bool is_complex(Precision precision) {
  return precision == Precision::c || precision == Precision::z;
}

constexpr bool is_single(Precision precision) {
  return precision == Precision::s || precision == Precision::c;
}

constexpr std::int64_t element_bytes(Precision precision) {
  return std::int64_t{is_single(precision) ? 4 : 8} * (is_complex(precision) ? 2 : 1);
}

#define OUTBOARD_ENUMERATOR(name, count) name,
enum class Routine : std::uint8_t { OUTBOARD_ROUTINES(OUTBOARD_ENUMERATOR, OUTBOARD_ENUMERATOR) };
#undef OUTBOARD_ENUMERATOR

// What an argument means. The matrix that a routine writes is always `c`, although BLAS calls
// it B in trmm and trsm.
enum class Argument : std::uint8_t {
  side,
  uplo,
  transpose_a,
  transpose_b,
  diagonal,
  m,
  n,
  k,
  lda,
  ldb,
  ldc,
  alpha,
  beta,
  real_alpha,
  real_beta,
  a,
  b,
  c
};

constexpr bool is_flag(Argument argument) {
  return argument <= Argument::diagonal;
}
constexpr bool is_size(Argument argument) {
  return argument >= Argument::m && argument <= Argument::ldc;
}
constexpr bool is_matrix(Argument argument) {
  return argument >= Argument::a;
}

namespace signatures {
using enum Argument;
inline constexpr std::array gemm{transpose_a, transpose_b, m,   n,    k, alpha, a,
                                 lda,         b,           ldb, beta, c, ldc};
inline constexpr std::array symm{side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc};
inline constexpr std::array hemm = symm;
inline constexpr std::array syrk{uplo, transpose_a, n, k, alpha, a, lda, beta, c, ldc};
inline constexpr std::array herk{uplo, transpose_a, n, k, real_alpha, a, lda, real_beta, c, ldc};
inline constexpr std::array syr2k{uplo, transpose_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
inline constexpr std::array her2k{uplo, transpose_a, n,   k,         alpha, a,
                                  lda,  b,           ldb, real_beta, c,     ldc};
inline constexpr std::array trmm{side, uplo, transpose_a, diagonal, m, n, alpha, a, lda, c, ldc};
inline constexpr std::array trsm = trmm;
}  // namespace signatures

inline constexpr std::size_t most_arguments = signatures::gemm.size();

struct RoutineRow {
  Routine routine;
  std::string_view name;
  std::span<const Argument> arguments;
  bool complex_only;
};

#define OUTBOARD_ROW(name, count) RoutineRow{Routine::name, #name, signatures::name, false},
#define OUTBOARD_COMPLEX_ROW(name, count) RoutineRow{Routine::name, #name, signatures::name, true},
inline constexpr std::array routines{OUTBOARD_ROUTINES(OUTBOARD_ROW, OUTBOARD_COMPLEX_ROW)};
#undef OUTBOARD_ROW
#undef OUTBOARD_COMPLEX_ROW

constexpr const RoutineRow& row_of(Routine routine) {
  return routines[static_cast<std::size_t>(routine)];
}

// Where an argument stands in the Fortran form, or -1 when the routine does not have it.
constexpr int position_of(Routine routine, Argument argument) {
  const auto arguments = row_of(routine).arguments;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (arguments[position] == argument) return static_cast<int>(position);
  }
  return -1;
}

constexpr bool takes(Routine routine, Argument argument) {
  return position_of(routine, argument) >= 0;
}

// A routine in one precision, such as dgemm.
struct Function {
  Routine routine;
  Precision precision;

  static constexpr std::size_t count = routines.size() * precisions.size();

  static constexpr Function at(std::size_t index) {
    return {routines[index / precisions.size()].routine, precisions[index % precisions.size()]};
  }
  constexpr std::size_t index() const {
    return static_cast<std::size_t>(routine) * precisions.size() +
           static_cast<std::size_t>(precision);
  }
  constexpr bool exists() const { return is_complex(precision) || !row_of(routine).complex_only; }

  // The plain BLAS name, null-terminated.
  constexpr std::array<char, 8> name() const {
    std::array<char, 8> text{"sdcz"[static_cast<std::size_t>(precision)]};
    std::size_t length = 1;
    for (const char letter : row_of(routine).name) text[length++] = letter;
    return text;
  }
};

// The functions that exist.
inline constexpr auto all_functions = [] {
  constexpr std::size_t size = [] {
    std::size_t count = 0;
    for (std::size_t index = 0; index < Function::count; ++index) {
      count += Function::at(index).exists() ? 1 : 0;
    }
    return count;
  }();
  std::array<Function, size> functions{};
  for (std::size_t index = 0, next = 0; next < size; ++index) {
    if (Function::at(index).exists()) functions[next++] = Function::at(index);
  }
  return functions;
}();

}  // namespace outboard
