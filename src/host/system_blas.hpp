// The BLAS and LAPACK that this system's programs link, which must have 32-bit integers.
#pragma once

#include <optional>
#include <string>

#include "call/abi.hpp"

namespace outboard {

struct SystemBlas {
  std::string path;
  Library library;
  // cblas_?dotu_sub and cblas_?dotc_sub. Libraries differ in how Fortran's forms return a value.
  Library complex_dots{};

  // Makes a call of level 1 or 2, and stores any value at `result`.
  void call_on_vectors(const RawCall& raw, std::byte* result) const;
};

// An empty `name` tries the usual ones.
std::optional<SystemBlas> load_system_blas(const std::string& name = {});

std::optional<Library> load_system_lapack();

}  // namespace outboard
