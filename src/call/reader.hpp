// Reads and validates the arguments of a BLAS or LAPACK function.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "call/abi.hpp"
#include "call/call.hpp"
#include "call/inspection.hpp"

namespace outboard {

// A flag's Fortran letters, in the order of its consecutive CBLAS values.
struct Spelling {
  std::string_view letters;
  int first_cblas_value;
};

constexpr Spelling spelling_of(Argument flag) {
  switch (flag) {
    case Argument::side: return {"LR", cblas_left};
    case Argument::uplo: return {"UL", 121};
    case Argument::diagonal: return {"NU", 131};
    default: return {"NTC", 111};
  }
}

// Arguments that the routine does not take read as zero.
class Reader {
 public:
  Reader(const RawCall& raw, Convention convention, IntegerWidth width)
      : raw_(raw), convention_(convention), width_(width) {}

  bool valid() const { return valid_; }

  // Returns the condition. If it is false, `argument` is to blame.
  bool require(bool condition, Argument argument) {
    if (condition) return true;
    valid_ = false;
    if (raw_.inspection != nullptr) raw_.inspection->blame(position_of(routine(), argument));
    return false;
  }

  void* address(Argument argument) const {
    const int position = position_of(raw_.function.routine, argument);
    return position < 0 ? nullptr : const_cast<void*>(raw_.arguments[position]);
  }

  // A Fortran flag, in upper case, which must be one of `letters`; otherwise the first of them.
  char letter(Argument argument, std::string_view letters) {
    const auto* value = static_cast<const char*>(address(argument));
    char found = value == nullptr ? letters[0] : *value;
    if (found >= 'a' && found <= 'z') found = static_cast<char>(found - 'a' + 'A');
    return require(letters.find(found) != std::string_view::npos, argument) ? found : letters[0];
  }

  int flag(Argument argument) {
    const Spelling spelling = spelling_of(argument);
    if (convention_ == Convention::fortran || address(argument) == nullptr) {
      return static_cast<int>(spelling.letters.find(letter(argument, spelling.letters)));
    }
    const auto choice =
        read_size(address(argument), IntegerWidth::narrow) - spelling.first_cblas_value;
    const bool known = choice >= 0 && choice < std::ssize(spelling.letters);
    return require(known, argument) ? static_cast<int>(choice) : 0;
  }

  Part triangle() {
    if (address(Argument::uplo) == nullptr) return Part::all;
    return flag(Argument::uplo) == 1 ? Part::lower : Part::upper;
  }

  Transpose transpose(Argument argument) {
    const auto choice = static_cast<Transpose>(flag(argument));
    const bool real = !is_complex(raw_.function.precision);
    return real && choice == Transpose::conjugate ? Transpose::plain : choice;
  }

  std::int64_t integer(Argument argument) const {
    return address(argument) == nullptr ? 0 : read_size(address(argument), width_);
  }

  std::int64_t size(Argument argument) {
    const std::int64_t value = integer(argument);
    require(value >= 0, argument);
    return value;
  }

  // A real scalar, or the real part of a complex one.
  double real(Argument argument) const { return scalar(argument, argument).real(); }

  std::complex<double> scalar(Argument argument, Argument real_form) const {
    const bool real = takes(raw_.function.routine, real_form);
    const void* value = address(real ? real_form : argument);
    if (value == nullptr) return 0;
    return with_element_type(raw_.function.precision, [&](auto element) {
      std::memcpy(static_cast<void*>(&element), value,
                  real ? sizeof std::real(element) : sizeof element);
      return std::complex<double>(element);
    });
  }

  // `rows` and `columns` are as the program counts them; a row-major matrix is seen transposed.
  Matrix matrix(Argument data, Argument stride, std::int64_t rows, std::int64_t columns,
                Transpose transpose = Transpose::none) {
    if (!takes(raw_.function.routine, data)) return {.precision = raw_.function.precision};
    if ((transpose != Transpose::none) != (raw_.order == cblas_row_major)) std::swap(rows, columns);
    const Matrix view =
        array(data, {nullptr, rows, columns, integer(stride), raw_.function.precision});
    require(view.stride >= std::max<std::int64_t>(rows, 1), stride);
    return view;
  }

  Matrix vector(Argument data, std::int64_t length, Precision precision) const {
    return array(data, {nullptr, length, 1, length, precision});
  }

  // An argument's memory, in this shape.
  Matrix array(Argument data, Matrix view) const {
    const int position = position_of(routine(), data);
    if (position < 0) return view;
    view.data = static_cast<std::byte*>(const_cast<void*>(raw_.arguments[position]));
    if (raw_.inspection != nullptr) raw_.inspection->note(position, view);
    return view;
  }

 private:
  Routine routine() const { return raw_.function.routine; }

  const RawCall& raw_;
  Convention convention_;
  IntegerWidth width_;
  bool valid_ = true;
};

}  // namespace outboard
