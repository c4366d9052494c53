// CULA's routines, for the program that writes their headers and entry points.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "api/prototypes.hpp"

namespace outboard::cula {

// A routine in one precision.
struct Entry {
  std::string_view routine;  // as in gesv or geTranspose
  Precision precision;
  bool blas = false;
  std::vector<Parameter> parameters;
  std::string call;  // of the function that does the work, up to the first of these parameters
  bool gives_status = false;  // where the others throw

  char letter() const { return "sdcz"[static_cast<std::size_t>(precision)]; }
};

// Outboard has these, with the same parameters.
inline constexpr auto offloaded_routines = std::to_array<std::string_view>(
    {"gemm",  "gemv",  "symm",  "hemm",  "trmm",  "trsm",  "syrk",  "herk",
     "syr2k", "her2k", "gesv",  "getrf", "getrs", "getri", "potrf", "potri",
     "potrs", "posv",  "trtri", "trtrs", "geqrf", "orgqr", "ungqr", "ormqr",
     "unmqr", "gels",  "gesvd", "gesdd", "syev",  "heev",  "geev"});

struct HostRoutine {
  std::string_view name;
  Domain domain;
  std::string_view parameters;
  std::string_view function;
  bool in_lapack = false;  // the function then takes the Fortran symbol first
};

inline constexpr auto host_routines = std::to_array<HostRoutine>({
    {"gelqf", Domain::any, "m n a lda tau", "factor_on_host", true},
    {"geqlf", Domain::any, "m n a lda tau", "factor_on_host", true},
    {"gerqf", Domain::any, "m n a lda tau", "factor_on_host", true},
    {"gglse", Domain::any, "m n p a lda b ldb c d x", "gglse_on_host", true},
    {"geTranspose", Domain::any, "m n a lda b ldb", "transpose<Turn::plain>"},
    {"geTransposeConjugate", Domain::complex, "m n a lda b ldb", "transpose<Turn::conjugate>"},
    {"geTransposeInplace", Domain::any, "n a lda", "transpose_in_place<Turn::plain>"},
    {"geTransposeConjugateInplace", Domain::complex, "n a lda",
     "transpose_in_place<Turn::conjugate>"},
    {"geConjugate", Domain::complex, "m n a lda", "conjugate"},
    {"trConjugate", Domain::complex, "uplo diag m n a lda", "conjugate_triangle"},
    {"geNancheck", Domain::any, "m n a lda", "check_for_nan"},
});

inline Passing passing_by_name(std::string_view name) {
  if (name == "uplo" || name == "diag") return Passing::letter;
  const bool size = name == "m" || name == "n" || name == "p" || name.starts_with("ld");
  return size ? Passing::size : Passing::array;
}

inline Entry host_entry(const HostRoutine& routine, Precision precision) {
  Entry entry{routine.name, precision, false, {}, std::string(routine.function) + '('};
  if (routine.in_lapack)
    entry.call += std::string{'"', entry.letter()}.append(routine.name) + "_\", ";
  for (std::string_view rest = routine.parameters; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    entry.parameters.push_back(
        {.passing = passing_by_name(name), .precision = precision, .name = name});
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  return entry;
}

inline std::vector<Entry> all_entries() {
  std::vector<Entry> entries;
  for (const Function function : library_functions()) {
    const std::string_view name = row_of(function.routine).name;
    if (std::ranges::count(offloaded_routines, name) == 0) continue;
    const auto parameters = parameters_of(function);
    entries.push_back({name,
                       function.precision,
                       !is_lapack(function.routine),
                       {parameters.begin(), parameters.end()},
                       "outboard_" + plain_name(function) + '(',
                       true});
  }
  for (const HostRoutine& routine : host_routines) {
    for (const Precision precision : precisions) {
      if (routine.domain == Domain::complex && !is_complex(precision)) continue;
      entries.push_back(host_entry(routine, precision));
    }
  }
  return entries;
}

}  // namespace outboard::cula
