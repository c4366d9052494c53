#include "host/own_vectors.hpp"

#include <complex>
#include <cstring>
#include <type_traits>

namespace outboard {
namespace {

std::int64_t size_given(const RawCall& raw, Argument size) {
  return read_size(raw.arguments[position_of(raw.function.routine, size)], IntegerWidth::wide);
}

// Complex rotg. OpenBLAS 0.3.26 makes r infinite or NaN.
template <typename Real>
void make_rotation(const RawCall& raw) {
  using Number = std::complex<Real>;
  using Wide = std::complex<long double>;  // in which no square overflows
  const auto argument = [&](int position) { return const_cast<void*>(raw.arguments[position]); };
  const Wide a = *static_cast<Number*>(argument(0));
  const Wide b = *static_cast<Number*>(argument(1));
  const long double length = std::sqrt(std::norm(a) + std::norm(b));
  const Wide phase = a == Wide{} ? 1 : a / std::abs(a);
  const bool turns = b != Wide{};
  *static_cast<Number*>(argument(0)) = Number(turns ? phase * length : a);
  *static_cast<Real*>(argument(2)) = turns ? static_cast<Real>(std::abs(a) / length) : 1;
  *static_cast<Number*>(argument(3)) = Number(turns ? phase * std::conj(b) / length : 0);
}

// The sum of products in the precision of `Wide`.
template <typename Number, typename Wide>
Wide sum_products(const RawCall& raw) {
  const std::int64_t count = size_given(raw, Argument::n);
  const auto strided = [&](Argument vector, Argument increment) {
    const auto* lowest =
        static_cast<const Number*>(raw.arguments[position_of(raw.function.routine, vector)]);
    const std::int64_t step = size_given(raw, increment);
    return [=, first = step < 0 ? (1 - count) * step : 0](std::int64_t index) {
      return Wide(lowest[first + index * step]);
    };
  };
  const auto x = strided(Argument::x, Argument::incx);
  const auto y = strided(Argument::y, Argument::incy);
  Wide sum = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    Wide left = x(index);
    if constexpr (!std::is_floating_point_v<Wide>) {
      if (raw.function.routine == Routine::dotc) left = std::conj(left);
    }
    sum += left * y(index);
  }
  return sum;
}

}  // namespace

bool compute_without_blas(const RawCall& raw, std::byte* result) {
  const auto [routine, precision] = raw.function;
  const auto store = [&](auto value) {
    std::memcpy(result, &value, sizeof value);
    return true;
  };
  // OpenBLAS 0.3.21 forms these in single precision, a block at a time.
  if (routine == Routine::dsdot) return store(sum_products<float, double>(raw));
  if (routine == Routine::sdsdot) {
    const void* start = raw.arguments[position_of(routine, Argument::alpha)];
    return store(
        static_cast<float>(*static_cast<const float*>(start) + sum_products<float, double>(raw)));
  }
  if (!is_complex(precision)) return false;
  if (routine == Routine::rotg) {
    is_single(precision) ? make_rotation<float>(raw) : make_rotation<double>(raw);
    return true;
  }
  if (routine != Routine::dotu && routine != Routine::dotc) return false;
  if (size_given(raw, Argument::incx) == 1 && size_given(raw, Argument::incy) == 1) return false;
  // With increments, OpenBLAS 0.3.21 reads past the vectors, and may crash.
  using Single = std::complex<float>;
  using Double = std::complex<double>;
  return is_single(precision) ? store(Single(sum_products<Single, Double>(raw)))
                              : store(sum_products<Double, Double>(raw));
}

}  // namespace outboard
