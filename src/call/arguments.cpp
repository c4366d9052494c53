#include "call/arguments.hpp"

#include <cstring>
#include <utility>

#include "call/reader.hpp"

namespace outboard {
namespace {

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
  Call call{.routine = raw.function.routine,
            .side = static_cast<Side>(read.flag(Argument::side)),
            .uplo = read.triangle(),
            .transpose_a = read.transpose(Argument::transpose_a),
            .transpose_b = read.transpose(Argument::transpose_b),
            .diagonal = static_cast<Diagonal>(read.flag(Argument::diagonal)),
            .alpha = read.scalar(Argument::alpha, Argument::real_alpha),
            .beta = read.scalar(Argument::beta, Argument::real_beta)};
  read_operands(read, call);

  const Transpose forbidden = call.hermitian() ? Transpose::plain : Transpose::conjugate;
  read.require(call.family() != Family::rank_update || call.transpose_a != forbidden,
               Argument::transpose_a);
  if (!read.valid()) return std::nullopt;
  if (raw.order == cblas_row_major) transpose_equation(call);
  return call;
}

std::optional<std::vector<Call>> decode_batch(const RawCall& raw, IntegerWidth width) {
  const auto element = [&](std::size_t position, std::int64_t index, std::int64_t bytes) {
    return static_cast<const std::byte*>(raw.arguments[position]) + index * bytes;
  };
  constexpr std::size_t arrays = signatures::gemm.size();
  const std::int64_t groups = read_size(raw.arguments[arrays], width);
  if (groups < 0) return std::nullopt;
  std::vector<Call> calls;
  for (std::int64_t group = 0; group < groups; ++group) {
    const std::int64_t members = read_size(element(arrays + 1, group, integer_bytes(width)), width);
    if (members < 0) return std::nullopt;
    for (std::int64_t member = 0; member < members; ++member) {
      RawCall product{{Routine::gemm, raw.function.precision}, raw.order};
      for (std::size_t position = 0; position < arrays; ++position) {
        const Argument argument = signatures::gemm[position];
        const std::int64_t bytes = is_flag(argument)   ? sizeof(int)
                                   : is_size(argument) ? integer_bytes(width)
                                                       : element_bytes(raw.function.precision);
        product.arguments[position] =
            is_matrix(argument)
                ? static_cast<const void* const*>(raw.arguments[position])[calls.size()]
                : element(position, group, bytes);
      }
      const std::optional<Call> call = decode(product, Convention::cblas, width);
      if (!call) return std::nullopt;
      calls.push_back(*call);
    }
  }
  return calls;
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
