#include "support/problem.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

namespace outboard::testing {
namespace {

using Number = std::complex<double>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Number get(const Matrix& matrix, std::int64_t row, std::int64_t column) {
  return with_element_type(matrix.precision, [&]<typename T>(T) {
    return Number(*reinterpret_cast<const T*>(matrix.at(row, column)));
  });
}

void set(const Matrix& matrix, std::int64_t row, std::int64_t column, Number value) {
  with_element_type(matrix.precision, [&]<typename T>(T) {
    *reinterpret_cast<T*>(matrix.at(row, column)) = narrow_scalar<T>(value);
  });
}

bool inside(Part part, std::int64_t row, std::int64_t column) {
  return part == Part::all || (part == Part::lower ? row >= column : row <= column);
}

Number random_number(Random& random) {
  const std::uint64_t bits = random();
  return {static_cast<std::int32_t>(bits) / 0x1p31, static_cast<std::int32_t>(bits >> 32) / 0x1p31};
}

void fill(const Matrix& matrix, Part part, double scale, Random& random) {
  for (std::int64_t column = 0; column < matrix.columns; ++column) {
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      if (inside(part, row, column)) set(matrix, row, column, scale * random_number(random));
    }
  }
}

// A vector, with the sum of the magnitudes that went into each element, which bounds its error.
struct Vector {
  std::vector<Number> values;
  std::vector<double> magnitudes;
};

enum class Rest : std::uint8_t { zero, symmetric, hermitian };

// A matrix as the mathematics sees it.
struct Factor {
  Matrix matrix;
  Transpose transpose = Transpose::none;
  Part part = Part::all;
  Rest rest = Rest::zero;
  bool unit = false;

  Number at(std::int64_t row, std::int64_t column) const {
    if (row == column && unit) return 1;
    if (row == column && rest == Rest::hermitian) return get(matrix, row, row).real();
    if (inside(part, row, column)) return get(matrix, row, column);
    if (rest == Rest::zero) return 0;
    const Number mirrored = get(matrix, column, row);
    return rest == Rest::hermitian ? std::conj(mirrored) : mirrored;
  }

  Vector operator*(const Vector& x) const {
    const bool plain = transpose == Transpose::none;
    const std::size_t length = plain ? matrix.rows : matrix.columns;
    Vector y{std::vector<Number>(length), std::vector<double>(length)};
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      for (std::int64_t row = 0; row < matrix.rows; ++row) {
        const Number stored = at(row, column);
        const Number value = transpose == Transpose::conjugate ? std::conj(stored) : stored;
        y.values[plain ? row : column] += value * x.values[plain ? column : row];
        y.magnitudes[plain ? row : column] +=
            (std::abs(value.real()) + std::abs(value.imag())) * x.magnitudes[plain ? column : row];
      }
    }
    return y;
  }
};

// Both sides of the routine's equation, applied to a random vector and subtracted.
Vector residual(const Call& call, const Matrix& before) {
  Random random(7);
  Vector x;
  for (std::int64_t index = 0; index < call.c.columns; ++index) {
    x.values.push_back(std::polar(1.0, 3 * random_number(random).real()));
    x.magnitudes.push_back(1);
  }
  Vector sum{std::vector<Number>(call.c.rows), std::vector<double>(call.c.rows)};
  const auto add = [&](Number scale, const Vector& term) {
    for (std::size_t row = 0; scale != 0.0 && row < term.values.size(); ++row) {
      sum.values[row] += scale * term.values[row];
      sum.magnitudes[row] += std::abs(scale) * term.magnitudes[row];
    }
  };
  const Rest mirrored = call.hermitian() ? Rest::hermitian : Rest::symmetric;
  const auto output = [&](const Matrix& matrix) {
    const bool update = call.family() == Family::rank_update;
    return Factor{matrix, Transpose::none, call.part_of_c(), update ? mirrored : Rest::zero};
  };
  const auto on_side = [&](const Factor& square, const Matrix& other) {
    return call.side == Side::left ? square * (Factor{other} * x) : Factor{other} * (square * x);
  };
  const Factor triangle{call.a, call.transpose_a, call.uplo, Rest::zero,
                        call.diagonal == Diagonal::unit};

  if (call.routine == Routine::trsm && call.alpha != 0.0) {
    add(1, on_side(triangle, call.c));
    add(-call.alpha, Factor{before} * x);
    return sum;
  }
  add(-1, output(call.c) * x);
  if (call.family() == Family::triangular) {
    add(call.alpha, on_side(triangle, before));
    return sum;
  }
  add(call.beta, output(before) * x);
  if (call.family() == Family::general) {
    add(call.alpha, Factor{call.a, call.transpose_a} * (Factor{call.b, call.transpose_b} * x));
  } else if (call.family() == Family::symmetric) {
    add(call.alpha, on_side({call.a, Transpose::none, call.uplo, mirrored}, call.b));
  } else {
    const Transpose mirror = call.hermitian() ? Transpose::conjugate : Transpose::plain;
    const Transpose other = call.transpose_a == Transpose::none ? mirror : Transpose::none;
    const bool two = takes(call.routine, Argument::b);
    add(call.alpha, Factor{call.a, call.transpose_a} * (Factor{two ? call.b : call.a, other} * x));
    if (two) {
      add(call.hermitian() ? std::conj(call.alpha) : call.alpha,
          Factor{call.b, call.transpose_a} * (Factor{call.a, other} * x));
    }
  }
  return sum;
}

}  // namespace

std::int64_t between(Random& random, std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random() % (most - least + 1));
}

Call random_flags(Function function, Random& random) {
  Call call{.routine = function.routine};
  const auto has = [&](Argument argument) { return takes(function.routine, argument); };
  const bool complex = is_complex(function.precision);
  const auto transpose = [&] {
    const Transpose third = complex ? Transpose::conjugate : Transpose::plain;
    if (call.family() != Family::rank_update) {
      return one_of(random, {Transpose::none, Transpose::plain, third});
    }
    return one_of(random, {Transpose::none, call.hermitian() ? third : Transpose::plain});
  };
  const auto scalar = [&](bool real) {
    const Number general{0.75, real || !complex ? 0 : -0.5};
    return one_of<Number>(random, {0, 1, 1, -1, general, general, general, 2.0 * general});
  };
  if (has(Argument::side)) call.side = one_of(random, {Side::left, Side::right});
  if (has(Argument::uplo)) call.uplo = one_of(random, {Part::lower, Part::upper});
  if (has(Argument::transpose_a)) call.transpose_a = transpose();
  if (has(Argument::transpose_b)) call.transpose_b = transpose();
  if (has(Argument::diagonal)) call.diagonal = one_of(random, {Diagonal::stored, Diagonal::unit});
  call.alpha = scalar(has(Argument::real_alpha));
  if (call.family() != Family::triangular) call.beta = scalar(has(Argument::real_beta));
  return call;
}

Call with_shapes(Call flags, Precision precision, Sizes sizes, std::int64_t padding,
                 std::byte* base) {
  // Without a base the operands get addresses that differ but must never be followed.
  auto next = base == nullptr ? std::uintptr_t{4096} : reinterpret_cast<std::uintptr_t>(base);
  const auto matrix = [&](std::int64_t rows, std::int64_t columns, Transpose transpose) {
    if (transpose != Transpose::none) std::swap(rows, columns);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Matrix view{reinterpret_cast<std::byte*>(next), rows, columns,
                      std::max<std::int64_t>(1, rows + padding), precision};
    next += view.stride_bytes() * columns;
    return view;
  };
  const bool update = flags.family() == Family::rank_update;
  auto [rows, columns, depth] = sizes;
  if (update) columns = rows;
  if (flags.has_side()) depth = flags.side == Side::left ? rows : columns;
  flags.a = matrix(flags.has_side() ? depth : rows, depth, flags.transpose_a);
  if (!takes(flags.routine, Argument::b)) {
    flags.b = {.precision = precision};
  } else if (flags.has_side()) {
    flags.b = matrix(rows, columns, Transpose::none);
  } else {
    flags.b =
        update ? matrix(rows, depth, flags.transpose_a) : matrix(depth, columns, flags.transpose_b);
  }
  flags.c = matrix(rows, columns, Transpose::none);
  return flags;
}

Problem::Problem(const Call& flags, Precision precision, Sizes sizes, Random& random) {
  const std::int64_t padding = one_of(random, {0, 0, 1, 7});
  const Call layout = with_shapes(flags, precision, sizes, padding);
  storage_.assign(layout.c.at(0, layout.c.columns) - layout.a.data, std::byte{0xff});
  call_ = with_shapes(flags, precision, sizes, padding, storage_.data());

  const bool triangular = call_.family() == Family::triangular;
  const auto spoil_imaginary_diagonal = [](const Matrix& matrix) {
    for (std::int64_t index = 0; index < matrix.rows; ++index) {
      set(matrix, index, index, {get(matrix, index, index).real(), not_a_number});
    }
  };
  if (call_.alpha != 0.0) {
    // A triangle's diagonal dominates, so that solutions stay in range.
    fill(call_.a, call_.part_of_a(), triangular ? 2 / static_cast<double>(call_.depth()) : 1,
         random);
    fill(call_.b, Part::all, 1, random);
    for (std::int64_t index = 0; triangular && index < call_.depth(); ++index) {
      set(call_.a, index, index,
          call_.diagonal == Diagonal::unit ? not_a_number : 2.0 + random_number(random));
    }
    if (call_.routine == Routine::hemm) spoil_imaginary_diagonal(call_.a);
  }
  if (call_.reads_output()) {
    fill(call_.c, call_.part_of_c(), 1, random);
    if (call_.hermitian() && !call_.has_side()) spoil_imaginary_diagonal(call_.c);
  }
  original_ = storage_;
}

::testing::AssertionResult Problem::solved() const {
  const auto failure = [&] { return ::testing::AssertionFailure() << describe() << ": "; };
  std::vector<std::byte> expected = original_;
  const std::ptrdiff_t output_offset = call_.c.data - storage_.data();
  Matrix before = call_.c;
  before.data = expected.data() + output_offset;

  const Vector error = residual(call_, before);
  const double epsilon = is_single(call_.precision()) ? 0x1p-24 : 0x1p-53;
  for (std::int64_t row = 0; row < call_.c.rows; ++row) {
    if (!(std::abs(error.values[row]) <= 16 * epsilon * error.magnitudes[row])) {
      return failure() << "row " << row << " is off by " << std::abs(error.values[row]) << " in "
                       << error.magnitudes[row];
    }
  }

  const bool no_change = call_.beta == 1.0 && (call_.alpha == 0.0 || call_.depth() == 0);
  const bool real_diagonal = call_.hermitian() && !call_.has_side() && !no_change;
  for (std::int64_t column = 0; column < call_.c.columns; ++column) {
    if (real_diagonal && get(call_.c, column, column).imag() != 0) {
      return failure() << "diagonal element " << column << " is not real";
    }
    for (std::int64_t row = 0; row < call_.c.rows; ++row) {
      if (!inside(call_.part_of_c(), row, column)) continue;
      std::memcpy(before.at(row, column), call_.c.at(row, column),
                  element_bytes(call_.precision()));
    }
  }
  if (std::memcmp(expected.data(), storage_.data(), storage_.size()) != 0) {
    return failure() << "something outside the output was written";
  }
  return ::testing::AssertionSuccess();
}

std::string Problem::describe() const {
  std::ostringstream text;
  text << call_.function().name().data() << ' ' << call_.c.rows << 'x' << call_.c.columns << 'x'
       << call_.depth() << " side "
       << "LR"[static_cast<int>(call_.side)] << " uplo "
       << "-LU"[static_cast<int>(call_.uplo)] << " op "
       << "NTC"[static_cast<int>(call_.transpose_a)] << "NTC"[static_cast<int>(call_.transpose_b)]
       << " diagonal "
       << "NU"[static_cast<int>(call_.diagonal)] << " alpha " << call_.alpha << " beta "
       << call_.beta << " stride " << call_.c.stride;
  return text.str();
}

}  // namespace outboard::testing
