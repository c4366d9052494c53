// Runs a test of the C++ routines in four precisions and each kind of memory.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "dense.hpp"
#include "outboard/outboard.hpp"

namespace cpp_routines {

using namespace outboard;

enum class Place : std::uint8_t { ordinary, pinned, resident, mixed };

// Makes operands in one kind of memory, and judges results.
class Bench {
 public:
  Bench(Place place, bool complex, double tolerance)
      : place_(place), complex_(complex), tolerance_(tolerance) {
    set_offload(place == Place::pinned ? Offload::always : Offload::automatic);
  }
  ~Bench() { set_offload(former_offload_); }

  // Every precision holds these numbers exactly.
  Dense random(Index rows, Index columns = 1) {
    const auto part = [&] { return static_cast<double>(generator_() % 2048) / 1024 - 1; };
    return {rows, columns, [&](Index, Index) { return Number{part(), complex_ ? part() : 0}; }};
  }
  Dense regular(Index order) { return random(order, order) + Number(8) * identity(order); }
  Dense definite(Index order) {
    const Dense half = regular(order);
    return half + half.star();
  }

  void expect(const char* what, const Dense& actual, const Dense& expected) const {
    ASSERT_EQ(actual.rows, expected.rows) << what;
    ASSERT_EQ(actual.columns, expected.columns) << what;
    EXPECT_LE((actual - expected).one_norm(), tolerance_ * (1 + expected.one_norm()))
        << what << " in place " << static_cast<int>(place_);
  }
  // An estimate of a condition number is never above it, and rarely far below.
  void expect_estimate(const char* what, double reciprocal, const Dense& a,
                       const Dense& inverse) const {
    const double ratio = reciprocal * a.one_norm() * inverse.one_norm();
    EXPECT_TRUE(ratio > 0.99 && ratio < 3) << what << ": " << ratio;
  }

  // Its stride exceeds its rows.
  template <class T>
  MatrixView<T> matrix(const Dense& values) {
    const Index stride = values.rows + 2;
    const MatrixView view(allocate<T>(stride * values.columns), values.rows, values.columns,
                          stride);
    copy(MatrixView(narrowed<T>(values).data(), values.rows, values.columns), view);
    return view;
  }
  template <class T>
  VectorView<T> vector(const Dense& values, Index increment = 1) {
    const Index step = std::abs(increment);
    const VectorView forwards(allocate<T>(values.rows * step), values.rows, step);
    std::vector<T> elements = narrowed<T>(values);
    if (increment < 0) std::reverse(elements.begin(), elements.end());
    copy_async(elements, forwards);
    return increment < 0 ? forwards.reversed() : forwards;
  }

 private:
  template <class T>
  static std::vector<T> narrowed(const Dense& values) {
    std::vector<T> result;
    for (const Number value : values.elements) {
      if constexpr (std::is_arithmetic_v<T>) {
        result.push_back(static_cast<T>(value.real()));
      } else {
        result.push_back(static_cast<T>(value));
      }
    }
    return result;
  }

  template <class T>
  T* allocate(Index count) {
    return static_cast<T*>(allocate_bytes(count * Index{sizeof(T)}));
  }
  void* allocate_bytes(Index bytes) {
    switch (place_ == Place::mixed ? static_cast<Place>(allocations_++ % 3) : place_) {
      case Place::ordinary: return ordinary_.emplace_back(bytes).data();
      case Place::pinned: return pinned_.emplace_back(bytes).data();
      default: return resident_.emplace_back(bytes).data();
    }
  }

  Place place_;
  bool complex_;
  double tolerance_;
  Offload former_offload_ = offload();
  std::minstd_rand generator_;
  int allocations_ = 0;
  std::vector<std::vector<char>> ordinary_;
  std::vector<HostVector<char>> pinned_;
  std::vector<ResidentVector<char>> resident_;
};

template <class T>
Dense read(MatrixView<T> view) {
  const HostMatrix elements(view);
  return {view.rows(), view.columns(), [&](Index i, Index j) { return Number(elements(i, j)); }};
}
template <class T>
Dense read(VectorView<T> view) {
  const bool backwards = view.increment() < 0;
  const HostVector elements(backwards ? view.reversed() : view);
  return {view.size(), 1,
          [&](Index i, Index) { return Number(elements[backwards ? view.size() - 1 - i : i]); }};
}

template <class T>
using Real = decltype(std::abs(T()));
template <class T>
constexpr bool is_real = std::is_same_v<T, Real<T>>;

template <class T>
constexpr T factor() {
  if constexpr (is_real<T>) {
    return 1.5;
  } else {
    return {1.5, -0.25};
  }
}

constexpr Index m = 7;
constexpr Index n = 5;
constexpr Index k = 3;
constexpr Number one = 1;
constexpr Number two = 2;
constexpr Triangle upper = Triangle::upper;
constexpr Triangle lower = Triangle::lower;

template <class T>
class CppRoutines : public testing::Test {
 protected:
  static void everywhere(void (*test)(Bench&)) {
    for (const Place place : {Place::ordinary, Place::pinned, Place::resident, Place::mixed}) {
      Bench bench(place, !is_real<T>, 200 * std::numeric_limits<Real<T>>::epsilon());
      test(bench);
    }
  }
};
using Precisions = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(CppRoutines, Precisions, );

}  // namespace cpp_routines
