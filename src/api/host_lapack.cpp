#include "api/host_lapack.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "api/status.hpp"
#include "call/reader.hpp"

namespace outboard::api {
namespace {

bool is_finite(const Operand& operand) {
  const Matrix& matrix = operand.stored;
  return with_element_type(matrix.precision, [&]<typename T>(T) {
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      const Range rows = matrix.rows_in(operand.stored_part, column);
      for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        const T value = *reinterpret_cast<const T*>(matrix.at(row, column));
        const bool taken_as_real = operand.stored_part != Part::all && row == column;
        if (!std::isfinite(std::real(value)) || !(taken_as_real || std::isfinite(std::imag(value))))
          return false;
      }
    }
    return true;
  });
}

// On such input the inner routines of these call xerbla, which may stop the program.
void require_finite(const LapackCall& call, const Operands& operands) {
  const Method method = call.method();
  if (method != Method::eigen && method != Method::symmetric_eigen && method != Method::svd &&
      method != Method::minimum_norm) {
    return;
  }
  if (!is_finite(call.a)) operands.reject(Argument::a, "holds NaN or infinity");
  if (!is_finite(call.b)) operands.reject(Argument::b, "holds NaN or infinity");
}

// Enough elements for a workspace that no query sizes.
std::int64_t unqueried_length(const LapackCall& call, Argument workspace) {
  const std::int64_t shorter = call.shorter_side();
  const std::int64_t longer = std::max(call.a.rows(), call.a.columns());
  if (call.method() == Method::block_qr) {
    return call.blocks.rows() * std::max({longer, call.b.rows(), call.b.columns()});
  }
  const bool divides = call.function.routine == Routine::complex_gesdd && call.left;
  if (divides && workspace == Argument::rwork)
    return shorter * std::max(5 * shorter + 7, 2 * longer + 2 * shorter + 1);
  return call.method() == Method::norm ? longer : 8 * shorter;
}

// The workspaces of one call, which it enters among the arguments.
class Workspaces {
 public:
  Workspaces(RawCall& raw, const LapackCall& call, const Library& library) {
    const Routine routine = raw.function.routine;
    const Precision precision = call.precision();
    const auto give = [&](Argument argument, const void* address) {
      if (const int position = position_of(routine, argument); position >= 0)
        raw.arguments[position] = address;
    };
    for (Space& space : spaces_) {
      give(space.length_argument, &space.length);
      give(space.array, &space.answer);
    }
    if (takes(routine, Argument::lwork)) call_raw(library[raw.function], raw);

    const Reader read(raw, Convention::fortran, IntegerWidth::narrow);
    for (Space& space : spaces_) {
      if (!takes(routine, space.array)) continue;
      // A length that was stored in single precision may have been rounded down.
      const double asked = space.array == Argument::iwork
                               ? static_cast<double>(read.integer(space.array))
                               : read.real(space.array) * (1 + 0x1p-22);
      if (asked < 0 || asked >= INT32_MAX) {
        throw Failure(OUTBOARD_OUT_OF_MEMORY,
                      "the host's LAPACK cannot count so large a workspace in 32 bits");
      }
      space.length = std::max(
          {static_cast<std::int64_t>(asked), unqueried_length(call, space.array), std::int64_t{1}});
      space.memory.reset(new std::byte[space.length * element_bytes(precision)]);
      give(space.array, space.memory.get());
    }
  }

 private:
  struct Space {
    Argument array;
    Argument length_argument;
    std::int64_t length = -1;
    std::complex<double> answer = 0;
    std::unique_ptr<std::byte[]> memory{};  // NOLINT(modernize-avoid-c-arrays)
  };

  // The last is the integers or reals of a condition estimate.
  std::array<Space, 4> spaces_{{{Argument::work, Argument::lwork},
                                {Argument::rwork, Argument::lrwork},
                                {Argument::iwork, Argument::liwork},
                                {Argument::other, Argument::other}}};
};

}  // namespace

void call_host_lapack(const Library& library, Operands& operands, const LapackCall& call) {
  require_finite(call, operands);
  RawCall raw = operands.raw();
  const Workspaces workspaces(raw, call, library);
  if (call.method() != Method::norm) return call_raw<void>(library[raw.function], raw);
  const auto store = [&](auto norm) { std::memcpy(operands.result(), &norm, sizeof norm); };
  is_single(call.precision()) ? store(call_raw<float>(library[raw.function], raw))
                              : store(call_raw<double>(library[raw.function], raw));
}

std::string meaning_of_info(const LapackCall& call, int info) {
  const auto meaning = [&]() -> std::string {
    const std::int64_t order = call.a.rows();
    switch (call.method()) {
      case Method::cholesky:
        if (!call.factored)
          return fmt::format("the leading minor of order {} is not positive definite", info);
        [[fallthrough]];
      case Method::lu:
      case Method::triangular:
      case Method::least_squares:
        return fmt::format("the matrix is singular: diagonal element {} of its triangle is zero",
                           info);
      case Method::condition: return "the estimate is not a number";
      default:
        if (call.pencil == 0 || info <= order) return "the iteration did not converge";
        return fmt::format("the leading minor of order {} of b is not positive definite",
                           info - order);
    }
  };
  return fmt::format("{} (info = {})", meaning(), info);
}

}  // namespace outboard::api
