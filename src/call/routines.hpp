// The one table of routines. The interposer includes it, so nothing here needs a C++ runtime.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "call/signatures.hpp"

// Each row: an identifier, the name, how many arguments the Fortran form has, and the domain.
#define OUTBOARD_BLAS_ROUTINES(X) \
  X(gemm, gemm, 13, any)          \
  X(symm, symm, 12, any)          \
  X(hemm, hemm, 12, complex)      \
  X(syrk, syrk, 10, any)          \
  X(herk, herk, 10, complex)      \
  X(syr2k, syr2k, 12, any)        \
  X(her2k, her2k, 12, complex)    \
  X(trmm, trmm, 11, any)          \
  X(trsm, trsm, 11, any)

// Levels 1 and 2, which the library has and the interposer leaves alone.
#define OUTBOARD_VECTOR_ROUTINES(X) \
  X(swap, swap, 5, any)             \
  X(copy, copy, 5, any)             \
  X(scal, scal, 4, any)             \
  X(real_scal, scal, 4, complex)    \
  X(axpy, axpy, 6, any)             \
  X(rot, rot, 7, any)               \
  X(rotm, rotm, 6, real)            \
  X(rotg, rotg, 4, any)             \
  X(rotmg, rotmg, 5, real)          \
  X(dot, dot, 5, real)              \
  X(dotu, dotu, 5, complex)         \
  X(dotc, dotc, 5, complex)         \
  X(dsdot, dot, 5, single)          \
  X(sdsdot, dsdot, 6, single)       \
  X(nrm2, nrm2, 3, any)             \
  X(asum, asum, 3, any)             \
  X(iamax, amax, 3, any)            \
  X(gemv, gemv, 11, any)            \
  X(gbmv, gbmv, 13, any)            \
  X(symv, symv, 10, real)           \
  X(hemv, hemv, 10, complex)        \
  X(sbmv, sbmv, 11, real)           \
  X(hbmv, hbmv, 11, complex)        \
  X(spmv, spmv, 9, real)            \
  X(hpmv, hpmv, 9, complex)         \
  X(trmv, trmv, 8, any)             \
  X(trsv, trsv, 8, any)             \
  X(tbmv, tbmv, 9, any)             \
  X(tbsv, tbsv, 9, any)             \
  X(tpmv, tpmv, 7, any)             \
  X(tpsv, tpsv, 7, any)             \
  X(ger, ger, 9, real)              \
  X(geru, geru, 9, complex)         \
  X(gerc, gerc, 9, complex)         \
  X(syr, syr, 7, real)              \
  X(her, her, 7, complex)           \
  X(spr, spr, 6, real)              \
  X(hpr, hpr, 6, complex)           \
  X(syr2, syr2, 9, real)            \
  X(her2, her2, 9, complex)         \
  X(spr2, spr2, 8, real)            \
  X(hpr2, hpr2, 8, complex)

#define OUTBOARD_LAPACK_ROUTINES(X)    \
  X(getrf, getrf, 6, any)              \
  X(getrs, getrs, 9, any)              \
  X(gesv, gesv, 8, any)                \
  X(getri, getri, 7, any)              \
  X(potrf, potrf, 5, any)              \
  X(potrs, potrs, 8, any)              \
  X(posv, posv, 8, any)                \
  X(potri, potri, 5, any)              \
  X(trtri, trtri, 6, any)              \
  X(trtrs, trtrs, 10, any)             \
  X(geqrf, geqrf, 8, any)              \
  X(gels, gels, 11, any)               \
  X(orgqr, orgqr, 9, real)             \
  X(ungqr, ungqr, 9, complex)          \
  X(ormqr, ormqr, 13, real)            \
  X(unmqr, unmqr, 13, complex)         \
  X(gelsd, gelsd, 14, real)            \
  X(complex_gelsd, gelsd, 15, complex) \
  X(syev, syev, 9, real)               \
  X(heev, heev, 10, complex)           \
  X(syevd, syevd, 11, real)            \
  X(heevd, heevd, 13, complex)         \
  X(syevr, syevr, 21, real)            \
  X(heevr, heevr, 23, complex)         \
  X(sygvd, sygvd, 14, real)            \
  X(hegvd, hegvd, 16, complex)         \
  X(gesvd, gesvd, 14, real)            \
  X(complex_gesvd, gesvd, 15, complex) \
  X(gesdd, gesdd, 14, real)            \
  X(complex_gesdd, gesdd, 15, complex) \
  X(geev, geev, 14, real)              \
  X(complex_geev, geev, 14, complex)   \
  X(geevx, geevx, 23, real)            \
  X(complex_geevx, geevx, 22, complex) \
  X(geqrt, geqrt, 9, any)              \
  X(gemqrt, gemqrt, 14, any)           \
  X(gecon, gecon, 9, any)              \
  X(pocon, pocon, 9, any)              \
  X(trcon, trcon, 10, any)             \
  X(lange, lange, 6, any)              \
  X(lansy, lansy, 6, any)              \
  X(lanhe, lanhe, 6, complex)          \
  OUTBOARD_HOST_ROUTINES(X)

// Heavy routines that have no device form. They are intercepted so that the report shows them.
#define OUTBOARD_HOST_ROUTINES(X) \
  X(geqp3, geqp3, 16, any)        \
  X(gelsy, gelsy, 16, any)        \
  X(sytrf, sytrf, 16, any)        \
  X(hetrf, hetrf, 16, complex)    \
  X(gebal, gebal, 16, any)        \
  X(qrdc2, qrdc2, 16, linpack)    \
  X(qrls, qrls, 16, linpack)

// It has a CBLAS form alone.
#define OUTBOARD_BATCH_ROUTINES(X) X(gemm_batch, gemm_batch, 15, any)

#define OUTBOARD_ROUTINES(X)  \
  OUTBOARD_VECTOR_ROUTINES(X) \
  OUTBOARD_BLAS_ROUTINES(X) OUTBOARD_BATCH_ROUTINES(X) OUTBOARD_LAPACK_ROUTINES(X)

namespace outboard {

// `bytes` is no routine's. It is for copying elements of any other type.
enum class Precision : std::uint8_t { s, d, c, z, bytes };
inline constexpr std::array precisions{Precision::s, Precision::d, Precision::c, Precision::z};

constexpr bool is_complex(Precision precision) {
  return precision == Precision::c || precision == Precision::z;
}

constexpr bool is_single(Precision precision) {
  return precision == Precision::s || precision == Precision::c;
}

constexpr std::int64_t element_bytes(Precision precision) {
  if (precision == Precision::bytes) return 1;
  return std::int64_t{is_single(precision) ? 4 : 8} * (is_complex(precision) ? 2 : 1);
}

constexpr Precision precision_of(bool single, bool complex) {
  return precisions[(complex ? 2 : 0) + (single ? 0 : 1)];
}

constexpr Precision real_part(Precision precision) {
  return precision_of(is_single(precision), false);
}

#define OUTBOARD_ENUMERATOR(routine, ...) routine,
enum class Routine : std::uint8_t { OUTBOARD_ROUTINES(OUTBOARD_ENUMERATOR) };
#undef OUTBOARD_ENUMERATOR

// R's LINPACK routines exist in double precision alone, under their plain Fortran names.
enum class Domain : std::uint8_t { any, real, complex, single, linpack };

struct RoutineRow {
  Routine routine;
  std::string_view name;
  std::span<const Argument> arguments;
  Domain domain;
};

#define OUTBOARD_ROW(routine, name, count, domain) \
  RoutineRow{Routine::routine, #name, signatures::routine, Domain::domain},
inline constexpr std::array routines{OUTBOARD_ROUTINES(OUTBOARD_ROW)};
#undef OUTBOARD_ROW

constexpr bool works_on_vectors(Routine routine) {
  return routine < Routine::gemm;
}

constexpr bool is_lapack(Routine routine) {
  return routine >= Routine::getrf;
}

constexpr bool has_device_form(Routine routine) {
  return routine < Routine::geqp3;
}

constexpr const RoutineRow& row_of(Routine routine) {
  return routines[static_cast<std::size_t>(routine)];
}

inline constexpr auto argument_positions = [] {
  constexpr auto kinds = static_cast<std::size_t>(Argument::result) + 1;
  std::array<std::array<std::int8_t, kinds>, routines.size()> positions{};
  for (std::size_t row = 0; row < routines.size(); ++row) {
    positions[row].fill(-1);
    for (std::size_t position = routines[row].arguments.size(); position-- > 0;) {
      positions[row][static_cast<std::size_t>(routines[row].arguments[position])] =
          static_cast<std::int8_t>(position);
    }
  }
  return positions;
}();

// Where an argument first stands in the Fortran form, or -1 when the routine does not have it.
constexpr int position_of(Routine routine, Argument argument) {
  return argument_positions[static_cast<std::size_t>(routine)][static_cast<std::size_t>(argument)];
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
  constexpr bool exists() const {
    if (row_of(routine).domain == Domain::linpack) return precision == Precision::d;
    if (row_of(routine).domain == Domain::single) return precision == Precision::s;
    return row_of(routine).domain != (is_complex(precision) ? Domain::real : Domain::complex);
  }

  // The plain name, null-terminated.
  constexpr std::array<char, 12> name() const {
    using enum Routine;
    std::array<char, 12> text{};
    std::size_t length = 0;
    const auto add = [&](Precision of) { text[length++] = "sdcz"[static_cast<std::size_t>(of)]; };
    // Level 1 also names the type of a result, before that of the vectors, or of a scalar, after.
    if (routine == iamax) text[length++] = 'i';
    if (routine == dsdot) add(Precision::d);
    if (is_complex(precision) && (routine == nrm2 || routine == asum)) add(real_part(precision));
    add(precision);
    if (is_complex(precision) && (routine == real_scal || routine == rot))
      add(real_part(precision));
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

// Those of the routines from `first` up to `end`.
constexpr std::span<const Function> functions_between(Routine first, Routine end) {
  std::size_t begin = 0;
  std::size_t size = 0;
  while (all_functions[begin].routine < first) ++begin;
  while (all_functions[begin + size].routine < end) ++size;
  return std::span(all_functions).subspan(begin, size);
}

// The functions that make a VectorCall, a Call, and a LapackCall.
inline constexpr std::span vector_functions = functions_between(Routine::swap, Routine::gemm);
inline constexpr std::span blas_functions = functions_between(Routine::gemm, Routine::gemm_batch);
inline constexpr std::span lapack_functions = functions_between(Routine::getrf, Routine::geqp3);
inline constexpr std::span intercepted_functions =
    std::span(all_functions).subspan(vector_functions.size());

}  // namespace outboard
