#include "preload/libraries.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <new>

#include "call/lapack_width.hpp"
#include "preload/lookup.hpp"

namespace outboard::preload {
namespace {

struct KnownLibrary {
  ElfObject object;
  Naming naming;
  Library library;
  std::atomic<bool> kept = false;
  KnownLibrary* next = nullptr;
};

std::atomic<KnownLibrary*> known_libraries;

// The low half of this length is 3, and the whole is negative. So a library with 32-bit integers
// works on three numbers, and one with 64-bit integers returns at once.
constexpr std::int64_t probe_length = -(std::int64_t{1} << 32) + 3;
constexpr std::int64_t probe_step = 1;
constexpr std::array<float, 3> probe_values{1, 2, 3};

IntegerWidth probe_width(void* isamax, Convention convention) {
  using Fortran = std::int32_t (*)(const void*, const float*, const void*);
  using Cblas = std::int32_t (*)(std::int64_t, const float*, std::int64_t);
  const bool fortran = convention == Convention::fortran;
  const std::int32_t index =
      fortran ? reinterpret_cast<Fortran>(isamax)(&probe_length, probe_values.data(), &probe_step)
              : reinterpret_cast<Cblas>(isamax)(probe_length, probe_values.data(), probe_step);
  if (index == (fortran ? 3 : 2)) return IntegerWidth::narrow;
  return index == 0 ? IntegerWidth::wide : IntegerWidth::unknown;
}

// PyTorch links only the parts of MKL that it calls, and isamax is not among them.
IntegerWidth probe_width_by_sum(void* saxpy, Convention convention) {
  constexpr float alpha = 1;
  std::array<float, 3> sums{};
  if (convention == Convention::fortran) {
    call_function(saxpy, &probe_length, &alpha, probe_values.data(), &probe_step, sums.data(),
                  &probe_step);
  } else {
    call_function(saxpy, probe_length, alpha, probe_values.data(), probe_step, sums.data(),
                  probe_step);
  }
  if (sums == probe_values) return IntegerWidth::narrow;
  return sums == decltype(sums){} ? IntegerWidth::wide : IntegerWidth::unknown;
}

// The BLAS under a LAPACK that has none of its own, or under PyTorch's few CBLAS functions.
const Library* blas_under(const ElfObject& lapack, Naming naming) {
  if (naming == Naming::cblas && lapack.find("dgemm_") != nullptr) {
    return &library_of(lapack, Naming::fortran);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* code = reinterpret_cast<const void*>(lapack.begin());
  const Providers providers = find_providers(symbol_name(naming, "dgemm").data(), code);
  return providers.count == 0 ? nullptr : &library_of(providers.objects[0], naming);
}

Library describe(const ElfObject& object, Naming naming) {
  const NamingRow& row = row_of(naming);
  Library library{row.convention, row.width};
  const auto find = [&](const char* name) { return object.find(symbol_name(naming, name).data()); };
  for (const Function function : intercepted_functions) {
    library.functions[function.index()] = find(function.name().data());
  }
  if (object && find("dgemm") == nullptr) library.blas = blas_under(object, naming);
  if (row.width != IntegerWidth::unknown) return library;
  // With no library to ask, a plain name has its usual meaning.
  if (!object) library.width = IntegerWidth::narrow;
  if (void* isamax = find("isamax")) {
    library.width = probe_width(isamax, row.convention);
  } else if (void* ilaver = find("ilaver")) {
    library.width = has_narrow_integers(ilaver) ? IntegerWidth::narrow : IntegerWidth::wide;
  } else if (void* saxpy = find("saxpy")) {
    library.width = probe_width_by_sum(saxpy, row.convention);
  }
  return library;
}

}  // namespace

std::array<char, 64> symbol_name(Naming naming, const char* function) {
  std::array<char, 64> name{};
  std::snprintf(name.data(), name.size(), "%s%s%s", row_of(naming).prefix, function,
                row_of(naming).suffix);
  return name;
}

const Library& library_of(const ElfObject& object, Naming naming) {
  for (const KnownLibrary* known = known_libraries; known != nullptr; known = known->next) {
    if (known->object == object && known->naming == naming) return known->library;
  }
  return push(known_libraries, new (allocate(sizeof(KnownLibrary)))
                                   KnownLibrary{object, naming, describe(object, naming)})
      .library;
}

void keep_libraries_loaded() {
  for (KnownLibrary* known = known_libraries; known != nullptr; known = known->next) {
    if (!known->object || known->kept) continue;
    dlopen(known->object.path(), RTLD_LAZY | RTLD_NOLOAD);
    known->kept = true;
  }
}

}  // namespace outboard::preload
