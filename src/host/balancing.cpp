#include "host/balancing.hpp"

#include <algorithm>
#include <cstring>

#include "call/reader.hpp"
#include "memory/copy.hpp"
#include "system/shield.hpp"

namespace outboard {
namespace {

void write_one_norm(void* result, const Matrix& a) {
  with_element_type(a.precision, [&]<typename T>(T) {
    decltype(std::abs(T{})) norm = 0;
    for (std::int64_t column = 0; column < a.columns; ++column) {
      const T* elements = reinterpret_cast<const T*>(a.at(0, column));
      decltype(norm) sum = 0;
      for (std::int64_t row = 0; row < a.rows; ++row) sum += std::abs(elements[row]);
      norm = std::max(norm, sum);
    }
    std::memcpy(result, &norm, sizeof norm);
  });
}

}  // namespace

Balancing::Balancing(LapackCall& call, const Library& library) : call_(call), library_(library) {
  if (!takes(call.function.routine, Argument::scale)) return;
  if (library[{Routine::gebal, call.precision()}] == nullptr) call.unsupported = true;
  if (call.unsupported || !(call.left || call.right)) return;
  const Matrix& a = call.a.stored;
  try {
    const Shield shield;
    call.factor = {{schur_form_.emplace(a.bytes()).data(), a.rows, a.rows, a.rows, a.precision}};
  } catch (const std::bad_alloc&) {
    call.unsupported = true;
  }
}

void Balancing::finish(const RawCall& raw) const {
  using enum Argument;
  if (!takes(raw.function.routine, scale)) return;
  const Reader read(raw, Convention::fortran, library_.width);
  call_fortran(library_[{Routine::gebal, call_.precision()}], "B", read.address(n), read.address(a),
               read.address(lda), read.address(ilo), read.address(ihi), read.address(scale),
               read.address(info));
  write_one_norm(read.address(anorm), call_.a.stored);
  if (call_.factor) copy_matrix(call_.a.stored, call_.factor.stored, Part::all);
}

}  // namespace outboard
