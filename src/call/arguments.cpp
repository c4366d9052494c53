#include "call/arguments.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

namespace outboard {
namespace {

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

  int flag(Argument argument) {
    const void* value = address(argument);
    if (value == nullptr) return 0;
    const Spelling spelling = spelling_of(argument);
    constexpr char lower_case_bit = 0x20;
    const std::size_t choice =
        convention_ == Convention::cblas
            ? static_cast<std::size_t>(read_size(value, IntegerWidth::narrow) -
                                       spelling.first_cblas_value)
            : spelling.letters.find(
                  static_cast<char>(*static_cast<const char*>(value) & ~lower_case_bit));
    if (choice < spelling.letters.size()) return static_cast<int>(choice);
    valid_ = false;
    return 0;
  }

  std::int64_t size(Argument argument) {
    const void* value = address(argument);
    const std::int64_t number = value == nullptr ? 0 : read_size(value, width_);
    valid_ = valid_ && number >= 0;
    return number;
  }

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
    const Matrix view{static_cast<std::byte*>(const_cast<void*>(address(data))), rows, columns,
                      size(stride), raw_.function.precision};
    valid_ = valid_ && view.stride >= std::max<std::int64_t>(rows, 1);
    return view;
  }

 private:
  const void* address(Argument argument) const {
    const int position = position_of(raw_.function.routine, argument);
    return position < 0 ? nullptr : raw_.arguments[position];
  }

  const RawCall& raw_;
  Convention convention_;
  IntegerWidth width_;
  bool valid_ = true;
};

void read_operands(Reader& read, Call& call) {
  using enum Argument;
  const bool update = call.family() == Family::rank_update;
  const std::int64_t columns = read.size(n);
  const std::int64_t rows = update ? columns : read.size(m);
  call.c = read.matrix(c, ldc, rows, columns);
  if (call.has_side()) {
    const std::int64_t order = call.side == Side::left ? rows : columns;
    call.a = read.matrix(a, lda, order, order);
    call.b = read.matrix(b, ldb, rows, columns);
    return;
  }
  const std::int64_t depth = read.size(k);
  call.a = read.matrix(a, lda, rows, depth, call.transpose_a);
  call.b = update ? read.matrix(b, ldb, rows, depth, call.transpose_a)
                  : read.matrix(b, ldb, depth, columns, call.transpose_b);
}

// The views of a row-major call hold the transposes, so the whole equation is transposed too.
void transpose_equation(Call& call) {
  if (call.family() == Family::general) {
    std::swap(call.a, call.b);
    std::swap(call.transpose_a, call.transpose_b);
    return;
  }
  call.uplo = call.uplo == Part::lower ? Part::upper : Part::lower;
  if (call.has_side()) {
    call.side = call.side == Side::left ? Side::right : Side::left;
    return;
  }
  const Transpose other = call.hermitian() ? Transpose::conjugate : Transpose::plain;
  call.transpose_a = call.transpose_a == Transpose::none ? other : Transpose::none;
  if (call.routine == Routine::her2k) call.alpha = std::conj(call.alpha);
}

int flag_choice(const Call& call, Argument flag) {
  switch (flag) {
    case Argument::side: return static_cast<int>(call.side);
    case Argument::uplo: return call.uplo == Part::lower ? 1 : 0;
    case Argument::transpose_a: return static_cast<int>(call.transpose_a);
    case Argument::transpose_b: return static_cast<int>(call.transpose_b);
    default: return static_cast<int>(call.diagonal);
  }
}

std::int64_t size_value(const Call& call, Argument size) {
  switch (size) {
    case Argument::m: return call.c.rows;
    case Argument::n: return call.c.columns;
    case Argument::k: return call.depth();
    case Argument::lda: return call.a.stride;
    case Argument::ldb: return call.b.stride;
    default: return call.c.stride;
  }
}

}  // namespace

std::optional<Call> decode(const RawCall& raw, Convention convention, IntegerWidth width) {
  if (raw.order != cblas_row_major && raw.order != cblas_column_major) return std::nullopt;
  Reader read(raw, convention, width);
  const auto transpose = [&](Argument argument) {
    const auto flag = static_cast<Transpose>(read.flag(argument));
    const bool real = !is_complex(raw.function.precision);
    return real && flag == Transpose::conjugate ? Transpose::plain : flag;
  };
  Call call{.routine = raw.function.routine,
            .side = static_cast<Side>(read.flag(Argument::side)),
            .transpose_a = transpose(Argument::transpose_a),
            .transpose_b = transpose(Argument::transpose_b),
            .diagonal = static_cast<Diagonal>(read.flag(Argument::diagonal)),
            .alpha = read.scalar(Argument::alpha, Argument::real_alpha),
            .beta = read.scalar(Argument::beta, Argument::real_beta)};
  if (takes(call.routine, Argument::uplo)) {
    call.uplo = read.flag(Argument::uplo) == 1 ? Part::lower : Part::upper;
  }
  read_operands(read, call);

  const Transpose forbidden = call.hermitian() ? Transpose::plain : Transpose::conjugate;
  if (!read.valid() || (call.family() == Family::rank_update && call.transpose_a == forbidden)) {
    return std::nullopt;
  }
  if (raw.order == cblas_row_major) transpose_equation(call);
  return call;
}

EncodedCall::EncodedCall(const Call& call, Convention convention) : raw_{call.function()} {
  const auto arguments = row_of(call.routine).arguments;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Argument argument = arguments[position];
    const auto store = [&](auto value) {
      raw_.arguments[position] = std::memcpy(&values_[position], &value, sizeof value);
    };
    if (is_flag(argument)) {
      const Spelling spelling = spelling_of(argument);
      const int choice = flag_choice(call, argument);
      store(convention == Convention::cblas ? spelling.first_cblas_value + choice
                                            : spelling.letters[choice]);
    } else if (is_size(argument)) {
      store(size_value(call, argument));
    } else if (is_matrix(argument)) {
      raw_.arguments[position] =
          (argument == Argument::a ? call.a : (argument == Argument::b ? call.b : call.c)).data;
    } else {
      // A real scalar of a complex routine is the first half of the complex one.
      const bool is_alpha = argument == Argument::alpha || argument == Argument::real_alpha;
      with_element_type(call.precision(), [&]<typename T>(T) {
        store(narrow_scalar<T>(is_alpha ? call.alpha : call.beta));
      });
    }
  }
}

}  // namespace outboard
