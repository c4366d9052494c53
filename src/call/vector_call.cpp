#include "call/vector_call.hpp"

#include <cstdlib>

#include "call/reader.hpp"

namespace outboard {
namespace {

bool in_level_one(Routine routine) {
  return routine < Routine::gemv;
}

Strided read_strided(Reader& read, VectorCall& call, Argument data, Argument step,
                     std::int64_t length) {
  const Precision precision = call.function.precision;
  if (!call.has(data)) return {{.precision = precision}};
  const std::int64_t increment = read.integer(step);
  read.require(increment != 0 || in_level_one(call.function.routine), step);
  // Libraries differ on these, so the host's has the last word.
  const bool alone = in_level_one(call.function.routine) && !call.has(Argument::y);
  if (increment == 0 || (increment < 0 && alone)) call.unsupported = true;
  const std::int64_t count = increment == 0 ? std::min<std::int64_t>(length, 1) : length;
  const std::int64_t stride = std::max<std::int64_t>(std::abs(increment), 1);
  return {read.array(data, {nullptr, 1, count, stride, precision}), increment < 0};
}

void read_level_two(Reader& read, VectorCall& call) {
  using enum Argument;
  call.columns = read.size(n);
  call.rows = call.has(m) ? read.size(m) : call.columns;
  call.below = read.size(call.has(kl) ? kl : k);
  call.above = read.size(call.has(ku) ? ku : k);
  if (call.has(packed)) {
    call.a = read.vector(packed, call.rows * (call.rows + 1) / 2, call.function.precision);
  } else {
    const std::int64_t band = call.below + 1 + (call.has(ku) ? call.above : 0);
    call.a = read.matrix(a, lda, call.has(k) || call.has(kl) ? band : call.rows, call.columns);
  }
  const bool x_spans_a_row = call.has(beta) && call.transpose == Transpose::none;
  call.x = read_strided(read, call, x, incx, x_spans_a_row ? call.columns : call.rows);
  call.y = read_strided(read, call, y, incy, x_spans_a_row ? call.rows : call.columns);
}

void read_level_one(Reader& read, VectorCall& call) {
  using enum Argument;
  const Precision precision = call.function.precision;
  const Matrix numbers = read.vector(rotation, std::ssize(call.rotation), precision);
  if (!call.has(n)) {
    // rotg and rotmg work on single numbers.
    for (const Argument number : {a, b, sine, d1, d2}) read.vector(number, 1, precision);
    read.vector(cosine, 1, real_part(precision));
    call.rows = call.columns = 1;
    call.unsupported = true;
    return;
  }
  call.rows = call.columns = std::max<std::int64_t>(read.integer(n), 0);
  call.x = read_strided(read, call, x, incx, call.rows);
  call.y = read_strided(read, call, y, incy, call.rows);
  if (numbers.data == nullptr || numbers.resident) return;
  with_element_type(precision, [&]<typename T>(T) {
    const T* given = reinterpret_cast<const T*>(numbers.data);
    for (double& number : call.rotation) number = std::real(*given++);
  });
}

std::int64_t size_in(const VectorCall& call, Argument size) {
  switch (size) {
    case Argument::m: return call.rows;
    case Argument::n: return call.columns;
    case Argument::k:
    case Argument::kl: return call.below;
    case Argument::ku: return call.above;
    case Argument::incx: return call.x.increment();
    case Argument::incy: return call.y.increment();
    default: return call.a.stride;
  }
}

char letter_in(const VectorCall& call, Argument flag) {
  if (flag == Argument::uplo) return call.uplo == Part::lower ? 'L' : 'U';
  return spelling_of(flag).letters[flag == Argument::diagonal ? static_cast<int>(call.diagonal)
                                                              : static_cast<int>(call.transpose)];
}

}  // namespace

std::optional<VectorCall> decode_vectors(const RawCall& raw, std::byte* result) {
  Reader read(raw, Convention::fortran, IntegerWidth::wide);
  VectorCall call{.function = raw.function,
                  .uplo = read.triangle(),
                  .transpose = read.transpose(Argument::transpose_a),
                  .diagonal = static_cast<Diagonal>(read.flag(Argument::diagonal)),
                  .beta = read.scalar(Argument::beta, Argument::real_beta),
                  .result = result};
  if (call.has(Argument::alpha) || call.has(Argument::real_alpha))
    call.alpha = read.scalar(Argument::alpha, Argument::real_alpha);
  in_level_one(raw.function.routine) ? read_level_one(read, call) : read_level_two(read, call);
  return read.valid() ? std::optional(call) : std::nullopt;
}

EncodedVectorCall::EncodedVectorCall(const VectorCall& call) : raw_{call.function} {
  using enum Argument;
  const auto arguments = row_of(call.function.routine).arguments;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Argument argument = arguments[position];
    const auto store = [&](const auto& value) {
      static_assert(sizeof value <= sizeof values_[0]);
      raw_.arguments[position] = std::memcpy(&values_[position], &value, sizeof value);
    };
    if (is_flag(argument)) {
      store(letter_in(call, argument));
    } else if (is_size(argument)) {
      store(size_in(call, argument));
    } else if (argument == rotation) {
      std::array<float, 5> narrow{};
      std::copy(call.rotation.begin(), call.rotation.end(), narrow.begin());
      is_single(call.function.precision) ? store(narrow) : store(call.rotation);
    } else if (is_matrix(argument)) {
      raw_.arguments[position] =
          (argument == x ? call.x.elements : (argument == y ? call.y.elements : call.a)).data;
    } else {
      // A real scalar of a complex routine is the first half of the complex one. cuBLAS would take
      // a beta of -0 for a number like any other, and read y.
      const std::complex<double> value = argument == alpha || argument == real_alpha ? call.alpha
                                         : argument == beta && call.beta == 0.0      ? 0
                                                                                     : call.beta;
      with_element_type(call.function.precision,
                        [&]<typename T>(T) { store(narrow_scalar<T>(value)); });
    }
  }
}

}  // namespace outboard
