#include "host/host_workspace.hpp"

#include "call/reader.hpp"
#include "host/host_blas.hpp"

namespace outboard {
namespace {

constexpr std::array lengths{Argument::lwork, Argument::lrwork, Argument::liwork};
// In the order of `lengths`. The products that make them could overflow an integer.
using Lengths = std::array<double, lengths.size()>;

Lengths least_for_symmetric(const LapackCall& call, double n) {
  const Routine routine = call.function.routine;
  const bool complex = is_complex(call.precision());
  if (takes(routine, Argument::range)) return {complex ? 2 * n : 26 * n, 24 * n, 10 * n};
  if (!takes(routine, Argument::liwork)) return {(complex ? 2 : 3) * n - 1};
  if (n <= 1) return {};
  if (!call.left) return {complex ? n + 1 : 2 * n + 1, n};
  return {complex ? 2 * n + n * n : 1 + 6 * n + 2 * n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
}

double least_for_svd(const LapackCall& call, double n, double longer) {
  const bool complex = is_complex(call.precision());
  if (takes(call.function.routine, Argument::job_right)) {
    return complex ? 2 * n + longer : std::max(3 * n + longer, 5 * n);
  }
  if (!call.left) return complex ? 2 * n + longer : 3 * n + std::max(longer, 7 * n);
  if (call.left.stored.data == call.a.stored.data || call.right.stored.data == call.a.stored.data) {
    return complex ? 2 * n * n + 2 * n + longer : 3 * n + std::max(longer, 5 * n * n + 4 * n);
  }
  const auto widest = static_cast<double>(std::max(call.left.columns(), call.right.rows()));
  return (complex ? n * n + 2 * n : 4 * n * n + 6 * n) + widest;
}

// As LAPACK documents them. A library may accept less.
Lengths least_lengths(const LapackCall& call) {
  const auto shorter = static_cast<double>(call.shorter_side());
  const auto longer = static_cast<double>(std::max(call.a.rows(), call.a.columns()));
  switch (call.method()) {
    case Method::qr: {
      const Operand& changed = call.b ? call.b : (call.factored ? call.left : call.a);
      return {static_cast<double>(call.side == Side::left ? changed.columns() : changed.rows())};
    }
    case Method::least_squares:
      return {shorter + std::max(shorter, static_cast<double>(call.b.columns()))};
    // gelsd's depends on how the library is tuned.
    case Method::minimum_norm: return {std::numeric_limits<double>::infinity()};
    case Method::symmetric_eigen: return least_for_symmetric(call, shorter);
    case Method::svd: return {least_for_svd(call, shorter, longer)};
    case Method::eigen: {
      const int for_balancing = takes(call.function.routine, Argument::scale) ? 0 : 1;
      const int for_vectors = call.left || call.right ? 1 : 0;
      return {shorter * (is_complex(call.precision()) ? 2 : 2 + for_balancing + for_vectors)};
    }
    default: return {shorter};
  }
}

void query(RawCall raw, const Library& library) {
  static constexpr std::int64_t minus_one = -1;
  for (const Argument length : lengths) {
    const int position = position_of(raw.function.routine, length);
    if (position >= 0) raw.arguments[position] = &minus_one;
  }
  // MKL's query clears these results, which the device may have given already.
  std::array<std::int64_t, 1> spare{};
  for (const Argument result : {Argument::count, Argument::ilo, Argument::ihi, Argument::anorm}) {
    const int position = position_of(raw.function.routine, result);
    if (position >= 0) raw.arguments[position] = spare.data();
  }
  forward(library, raw);
}

}  // namespace

bool is_workspace_query(const RawCall& raw, IntegerWidth width) {
  const Reader read(raw, Convention::fortran, width);
  return std::any_of(lengths.begin(), lengths.end(),
                     [&](Argument length) { return read.integer(length) == -1; });
}

bool has_enough_workspace(const RawCall& raw, const LapackCall& call, const Library& library) {
  const Reader read(raw, Convention::fortran, library.width);
  const auto suffices = [&](std::size_t index, double least) {
    return !takes(raw.function.routine, lengths[index]) ||
           static_cast<double>(read.integer(lengths[index])) >= std::max(least, 1.0);
  };
  const Lengths least = least_lengths(call);
  if (!suffices(0, 1) || !suffices(1, least[1]) || !suffices(2, least[2])) return false;
  if (suffices(0, least[0])) return true;
  query(raw, library);
  return suffices(0, read.real(Argument::work));
}

Returned norm_as_returned(const LapackCall& call, const Library& library) {
  static constexpr std::int64_t one = 1;
  alignas(std::complex<double>) std::array<std::byte, sizeof(std::complex<double>)> element{};
  std::memcpy(element.data(), call.values.stored.data, call.values.stored.bytes());
  RawCall raw{call.function};
  for (std::size_t position = 0; position < row_of(raw.function.routine).arguments.size();
       ++position) {
    switch (row_of(raw.function.routine).arguments[position]) {
      case Argument::norm: raw.arguments[position] = "M"; break;
      case Argument::uplo: raw.arguments[position] = "L"; break;
      case Argument::a: raw.arguments[position] = element.data(); break;
      default: raw.arguments[position] = &one;
    }
  }
  return forward(library, raw);
}

void signal_success(const RawCall& raw, const LapackCall& call, const Library& library) {
  // Were it left whole, a program could come to rely on that, and then fail on a call that the host
  // makes. SciPy also checks that it has changed.
  const Matrix& a = call.a.stored;
  const bool holds_result = call.left.stored.data == a.data || call.right.stored.data == a.data ||
                            (call.method() == Method::eigen && call.factor);
  if (call.values && !holds_result) {
    std::memset(a.data, 0xff, element_bytes(a.precision));  // NaN
  }
  if (takes(raw.function.routine, Argument::lwork)) query(raw, library);
  const Reader read(raw, Convention::fortran, library.width);
  Integers{read.address(Argument::info), library.width}.set(0, 0);
}

void signal_refusal(const RawCall& raw, const Library& library) {
  const Reader read(raw, Convention::fortran, library.width);
  Integers{read.address(Argument::info), library.width}.set(0, -1);
}

}  // namespace outboard
