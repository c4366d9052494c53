// Every routine of the C++ interface against plain loops, in four precisions and each kind of
// memory.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "outboard/outboard.hpp"

namespace cpp_routines {
namespace {

using namespace outboard;
using Number = std::complex<double>;

// The reference. One type serves all precisions, which keeps this file quick to compile.
struct Dense {
  Dense(Index row_count, Index column_count, const std::function<Number(Index, Index)>& element)
      : rows(row_count), columns(column_count) {
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) elements.push_back(element(i, j));
    }
  }
  Dense(Number only) : rows(1), columns(1), elements{only} {}
  Dense(double only) : Dense(Number(only)) {}

  Number operator()(Index i, Index j = 0) const {
    return elements.at(static_cast<std::size_t>(i + j * rows));
  }
  Dense transpose() const {
    return {columns, rows, [&](Index i, Index j) { return (*this)(j, i); }};
  }
  Dense star() const {
    return {columns, rows, [&](Index i, Index j) { return std::conj((*this)(j, i)); }};
  }
  Dense corner(Index height, Index width) const { return {height, width, *this}; }
  // Zero outside these diagonals.
  Dense within(Index below, Index above) const {
    return {rows, columns,
            [&](Index i, Index j) { return i - j <= below && j - i <= above ? (*this)(i, j) : 0; }};
  }
  Dense lower() const { return within(rows, 0); }
  Dense upper() const { return within(0, columns); }
  Dense with_unit_diagonal() const {
    return {rows, columns, [&](Index i, Index j) { return i == j ? 1 : (*this)(i, j); }};
  }
  Dense as_diagonal() const {
    return {rows, rows, [&](Index i, Index j) { return i == j ? (*this)(i) : 0; }};
  }
  Dense band(Index below, Index above) const {
    return {below + 1 + above, columns, [&](Index diagonal, Index j) {
              const Index i = j + diagonal - above;
              return i >= 0 && i < rows ? (*this)(i, j) : 0;
            }};
  }
  Dense packed_upper() const {
    std::vector<Number> kept;
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i <= j; ++i) kept.push_back((*this)(i, j));
    }
    return {rows * (rows + 1) / 2, 1,
            [&](Index i, Index) { return kept[static_cast<std::size_t>(i)]; }};
  }
  double one_norm() const {
    double largest = 0;
    for (Index j = 0; j < columns; ++j) {
      double sum = 0;
      for (Index i = 0; i < rows; ++i) sum += std::abs((*this)(i, j));
      if (std::isnan(sum)) return sum;
      largest = std::max(largest, sum);
    }
    return largest;
  }

  Index rows;
  Index columns;
  std::vector<Number> elements;
};

Dense operator+(const Dense& a, const Dense& b) {
  return {a.rows, a.columns, [&](Index i, Index j) { return a(i, j) + b(i, j); }};
}
Dense operator*(Number factor, const Dense& a) {
  return {a.rows, a.columns, [&](Index i, Index j) { return factor * a(i, j); }};
}
Dense operator-(const Dense& a, const Dense& b) {
  return a + Number(-1) * b;
}
Dense operator*(const Dense& a, const Dense& b) {
  EXPECT_EQ(a.columns, b.rows);
  return {a.rows, b.columns, [&](Index i, Index j) {
            Number sum = 0;
            for (Index k = 0; k < a.columns; ++k) sum += a(i, k) * b(k, j);
            return sum;
          }};
}
Dense identity(Index order) {
  return {order, order, [](Index i, Index j) { return i == j ? 1 : 0; }};
}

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

template <class T>
void level_1(Bench& bench) {
  const Number alpha = factor<T>();
  const Dense x0 = bench.random(m);
  const Dense y0 = bench.random(m);
  const auto x = bench.vector<T>(x0, -2);
  const auto y = bench.vector<T>(y0, 3);

  bench.expect("dotu", Number(dotu(x, y)), x0.transpose() * y0);
  bench.expect("dotc", Number(dotc(x, y)), x0.star() * y0);
  bench.expect("nrm2", nrm2(x), std::sqrt((x0.star() * x0)(0)));
  double sum = 0;
  Index largest = 0;
  const auto magnitude = [&](Index i) { return std::abs(x0(i).real()) + std::abs(x0(i).imag()); };
  for (Index i = 0; i < m; ++i) {
    sum += magnitude(i);
    if (magnitude(i) > magnitude(largest)) largest = i;
  }
  bench.expect("asum", asum(x), sum);
  EXPECT_EQ((std::array{iamax(x), iamax(x.reversed()), iamax(x.segment(0, 0))}),
            (std::array<Index, 3>{largest, m - 1 - largest, -1}));
  if constexpr (is_real<T>) bench.expect("dot", dot(x, y), x0.transpose() * y0);
  if constexpr (std::is_same_v<T, float>) {
    bench.expect("dsdot", dsdot(x, y), x0.transpose() * y0);
    bench.expect("sdsdot", sdsdot(2, x, y), x0.transpose() * y0 + two);
  }

  swap_elements(x, y);
  bench.expect("swap", read(x) - read(y), y0 - x0);
  copy(y, x);
  bench.expect("copy", read(x), x0);
  scal(factor<T>(), x);
  scal(2, x);
  bench.expect("scal", read(x), two * alpha * x0);
  axpy(factor<T>(), x, y);
  bench.expect("axpy", read(y), (two * alpha * alpha + one) * x0);

  const auto u = bench.vector<T>(x0);
  const auto v = bench.vector<T>(y0, -1);
  rot(u, v, 0.5, 2);
  bench.expect("rot x", read(u), Number(0.5) * x0 + two * y0);
  bench.expect("rot y", read(v), Number(0.5) * y0 - two * x0);

  T a = 3;
  T b = 4;
  const auto [cosine, sine] = rotg(a, b);
  bench.expect("rotg r", Number(a), 5);
  bench.expect("rotg cosine", cosine, 0.6);
  bench.expect("rotg sine", Number(sine), 0.8);

  if constexpr (is_real<T>) {
    T d1 = 2;
    T d2 = 3;
    T x1 = 4;
    const auto first = bench.vector<T>(4);
    const auto second = bench.vector<T>(1);
    rotm(first, second, rotmg(d1, d2, x1, 1));
    bench.expect("rotm x", read(first), x1);
    bench.expect("rotm y", read(second), 0);
    bench.expect("rotmg", d1 * x1 * x1, 2 * 16 + 3);
  }
}

TYPED_TEST(CppRoutines, Level1) {
  this->everywhere(level_1<TypeParam>);
}

template <class T>
void level_2_products(Bench& bench) {
  constexpr T alpha = factor<T>();
  const Dense a0 = bench.random(m, n);
  const Dense h0 = bench.definite(n);
  const Dense x0 = bench.random(n);
  const Dense y0 = bench.random(m);
  const auto a = bench.matrix<T>(a0);
  const auto x = bench.vector<T>(x0, -2);
  const auto y = bench.vector<T>(y0, 2);

  VectorView<T> result;
  const auto fresh = [&](const Dense& start) { return result = bench.vector<T>(start, -3); };
  const auto expect = [&](const char* what, const Dense& product) {
    bench.expect(what, read(result), Number(alpha) * product + two * (product.rows == m ? y0 : x0));
  };
  gemv(alpha, a, x, 2, fresh(y0));
  expect("gemv", a0 * x0);
  gemv(alpha, transposed(a), y, 2, fresh(x0));
  expect("gemv transposed", a0.transpose() * y0);
  gemv(alpha, adjoint(a), y, 2, fresh(x0));
  expect("gemv adjoint", a0.star() * y0);

  const auto band = bench.matrix<T>(a0.band(2, 1));
  gbmv(Operation::none, 2, 1, alpha, band, x, 2, fresh(y0));
  expect("gbmv", a0.within(2, 1) * x0);
  gbmv(Operation::adjoint, 2, 1, alpha, band, y, 2, fresh(x0));
  expect("gbmv adjoint", a0.within(2, 1).star() * y0);

  const auto half = bench.matrix<T>(h0.lower());
  const auto half_band = bench.matrix<T>(h0.band(2, 0));
  const auto packed = bench.vector<T>(h0.packed_upper());
  hemv(lower, alpha, half, x, 2, fresh(x0));
  expect("hemv", h0 * x0);
  hbmv(lower, alpha, half_band, x, 2, fresh(x0));
  expect("hbmv", h0.within(2, 2) * x0);
  hpmv(upper, alpha, packed, x, 2, fresh(x0));
  expect("hpmv", h0 * x0);
  if constexpr (is_real<T>) {
    symv(lower, alpha, half, x, 2, fresh(x0));
    expect("symv", h0 * x0);
    sbmv(lower, alpha, half_band, x, 2, fresh(x0));
    expect("sbmv", h0.within(2, 2) * x0);
    spmv(upper, alpha, packed, x, 2, fresh(x0));
    expect("spmv", h0 * x0);
  }

  trmv(lower, Operation::adjoint, Diagonal::unit, half, x);
  bench.expect("trmv", read(x), h0.lower().with_unit_diagonal().star() * x0);
  trsv(lower, Operation::adjoint, Diagonal::unit, half, x);
  bench.expect("trsv", read(x), x0);
  tbmv(lower, Operation::transpose, Diagonal::non_unit, half_band, fresh(x0));
  bench.expect("tbmv", read(result), h0.within(2, 0).transpose() * x0);
  tbsv(lower, Operation::transpose, Diagonal::non_unit, half_band, result);
  bench.expect("tbsv", read(result), x0);
  tpmv(upper, Operation::none, Diagonal::non_unit, packed, fresh(x0));
  bench.expect("tpmv", read(result), h0.upper() * x0);
  tpsv(upper, Operation::none, Diagonal::non_unit, packed, result);
  bench.expect("tpsv", read(result), x0);
}

TYPED_TEST(CppRoutines, Level2Products) {
  this->everywhere(level_2_products<TypeParam>);
}

template <class T>
void level_2_updates(Bench& bench) {
  constexpr T alpha = factor<T>();
  const Dense a0 = bench.random(n, m);
  const Dense h0 = bench.definite(n);
  const Dense x0 = bench.random(n);
  const Dense y0 = bench.random(n);
  const Dense z0 = bench.random(m);
  const auto x = bench.vector<T>(x0, -2);
  const auto y = bench.vector<T>(y0, 2);
  const auto z = bench.vector<T>(z0);

  const auto a = bench.matrix<T>(a0);
  geru(alpha, x, z, a);
  gerc(2, y, z, a);
  const Dense a1 = a0 + Number(alpha) * x0 * z0.transpose() + two * y0 * z0.star();
  bench.expect("geru and gerc", read(a), a1);

  const auto h = bench.matrix<T>(h0.lower());
  const auto packed = bench.vector<T>(h0.packed_upper());
  const Dense cross = Number(alpha) * x0 * y0.star();
  const Dense h1 = h0 + two * x0 * x0.star() + cross + cross.star();
  her(lower, 2, x, h);
  her2(lower, alpha, x, y, h);
  bench.expect("her and her2", read(h), h1.lower());
  hpr(upper, 2, x, packed);
  hpr2(upper, alpha, x, y, packed);
  bench.expect("hpr and hpr2", read(packed), h1.packed_upper());

  if constexpr (is_real<T>) {
    ger(2, x, z, a);
    bench.expect("ger", read(a), a1 + two * x0 * z0.transpose());
    syr(lower, -2, x, h);
    syr2(lower, -alpha, x, y, h);
    bench.expect("syr and syr2", read(h), h0.lower());
    spr(upper, -2, x, packed);
    spr2(upper, -alpha, x, y, packed);
    bench.expect("spr and spr2", read(packed), h0.packed_upper());
  }
}

TYPED_TEST(CppRoutines, Level2Updates) {
  this->everywhere(level_2_updates<TypeParam>);
}

template <class T>
void level_3(Bench& bench) {
  constexpr T alpha = factor<T>();
  const Dense a0 = bench.random(m, k);
  const Dense b0 = bench.random(k, n);
  const Dense c0 = bench.random(m, n);
  const Dense d0 = bench.random(k, n);
  const Dense h0 = bench.definite(n);
  const auto a = bench.matrix<T>(a0);
  const auto b = bench.matrix<T>(b0);
  const auto d = bench.matrix<T>(d0);
  const auto half = bench.matrix<T>(h0.upper());

  MatrixView<T> c;
  const auto fresh = [&](const Dense& start) { return c = bench.matrix<T>(start); };
  const Dense product = Number(alpha) * a0 * b0 + two * c0;
  gemm(alpha, a, b, 2, fresh(c0));
  bench.expect("gemm", read(c), product);
  gemm(alpha, adjoint(bench.matrix<T>(a0.star())), transposed(bench.matrix<T>(b0.transpose())), 2,
       fresh(c0));
  bench.expect("gemm of transposes", read(c), product);
  gemm(alpha, adjoint(transposed(bench.matrix<T>(a0.star().transpose()))), b, 2,
       transposed(fresh(c0.transpose())));
  bench.expect("gemm into rows", read(c).transpose(), product);

  hemm(Side::right, upper, alpha, half, b, 2, fresh(d0));
  bench.expect("hemm", read(c), Number(alpha) * b0 * h0 + two * d0);
  const Dense symmetric = h0.upper() + h0.upper().transpose() - h0.within(0, 0);
  symm(Side::left, upper, alpha, half, bench.matrix<T>(b0.star()), 0, fresh(d0.star()));
  bench.expect("symm", read(c), Number(alpha) * symmetric * b0.star());

  syrk(lower, alpha, transposed(b), 2, fresh(h0.lower()));
  bench.expect("syrk", read(c), (Number(alpha) * b0.transpose() * b0 + two * h0).lower());
  herk(upper, 2, adjoint(b), 1, fresh(h0.upper()));
  bench.expect("herk", read(c), (two * b0.star() * b0 + h0).upper());
  const Dense plain = Number(alpha) * b0 * d0.transpose();
  syr2k(upper, alpha, b, d, 2, fresh(identity(k)));
  bench.expect("syr2k", read(c), (plain + plain.transpose() + two * identity(k)).upper());
  const Dense cross = Number(alpha) * b0.star() * d0;
  her2k(lower, alpha, adjoint(b), adjoint(d), 2, fresh(h0.lower()));
  bench.expect("her2k", read(c), (cross + cross.star() + two * h0).lower());

  trmm(Side::right, upper, Operation::adjoint, Diagonal::unit, alpha, half, fresh(c0));
  bench.expect("trmm", read(c), Number(alpha) * c0 * h0.upper().with_unit_diagonal().star());
  trsm(Side::left, upper, Operation::none, Diagonal::non_unit, 2, half, fresh(c0.star()));
  bench.expect("trsm", h0.upper() * read(c), two * c0.star());
}

TYPED_TEST(CppRoutines, Level3) {
  this->everywhere(level_3<TypeParam>);
}

template <class T>
void systems(Bench& bench) {
  // Reversing the rows makes the pivots matter.
  const Dense regular = bench.regular(n);
  const Dense a0(n, n, [&](Index i, Index j) { return regular(n - 1 - i, j); });
  const Dense h0 = bench.definite(n);
  const Dense b0 = bench.random(n, k);
  const auto pivots = bench.vector<std::int32_t>(bench.random(n));

  MatrixView<T> b;
  const auto sides = [&] { return b = bench.matrix<T>(b0); };
  auto a = bench.matrix<T>(a0);
  const Real<T> norm = lange(Norm::one, a);
  bench.expect("lange", norm, a0.one_norm());
  bench.expect("lange of rows", lange(Norm::infinity, sides()), b0.transpose().one_norm());
  getrf(a, pivots);
  bench.expect("first pivot", read(pivots)(0), n);
  getrs(Operation::adjoint, a, pivots, sides());
  bench.expect("getrs", a0.star() * read(b), b0);
  Real<T> reciprocal = gecon(Norm::one, a, norm);
  getri(a, pivots);
  bench.expect("getri", a0 * read(a), identity(n));
  bench.expect_estimate("gecon", reciprocal, a0, read(a));
  const auto x = bench.vector<T>(b0.corner(n, 1));
  gesv(bench.matrix<T>(a0), pivots, x);
  bench.expect("gesv", a0 * read(x), b0.corner(n, 1));

  a = bench.matrix<T>(h0.lower());
  bench.expect("lansy", lansy(Norm::infinity, lower, a), h0.one_norm());
  const Real<T> hermitian_norm = lanhe(Norm::one, lower, a);
  bench.expect("lanhe", hermitian_norm, h0.one_norm());
  potrf(lower, a);
  bench.expect("potrf", read(a) * read(a).star(), h0);
  potrs(lower, a, sides());
  bench.expect("potrs", h0 * read(b), b0);
  reciprocal = pocon(lower, a, hermitian_norm);
  potri(lower, a);
  const Dense inverse = read(a) + read(a).star() - read(a).within(0, 0);
  bench.expect("potri", h0 * inverse, identity(n));
  bench.expect_estimate("pocon", reciprocal, h0, inverse);
  posv(upper, bench.matrix<T>(h0.upper()), sides());
  bench.expect("posv", h0 * read(b), b0);

  a = bench.matrix<T>(h0.upper());
  trtrs(upper, Operation::transpose, Diagonal::non_unit, a, sides());
  bench.expect("trtrs", h0.upper().transpose() * read(b), b0);
  reciprocal = trcon(Norm::one, upper, Diagonal::non_unit, a);
  trtri(upper, Diagonal::non_unit, a);
  bench.expect("trtri", h0.upper() * read(a), identity(n));
  bench.expect_estimate("trcon", reciprocal, h0.upper(), read(a));
}

TYPED_TEST(CppRoutines, SystemsAndNorms) {
  this->everywhere(systems<TypeParam>);
}

template <class T>
void least_squares(Bench& bench) {
  const Dense a0 = bench.regular(m).corner(m, n);
  const Dense x0 = bench.random(n, k);
  const auto tau = bench.vector<T>(bench.random(n));

  auto a = bench.matrix<T>(a0);
  geqrf(a, tau);
  const Dense r = read(a).upper();
  auto c = bench.matrix<T>(a0);
  unmqr(Side::left, Operation::adjoint, a, tau, c);
  bench.expect("unmqr", read(c), r);
  if constexpr (is_real<T>) {
    ormqr(Side::left, Operation::none, a, tau, c);
    bench.expect("ormqr", read(c), a0);
    const auto q = bench.matrix<T>(read(a));
    orgqr(q, tau);
    bench.expect("orgqr", read(q) * r.corner(n, n), a0);
  }
  ungqr(a, tau);
  bench.expect("ungqr", read(a) * r.corner(n, n), a0);

  a = bench.matrix<T>(a0);
  const auto t = bench.matrix<T>(bench.random(2, n));
  geqrt(a, t);
  c = bench.matrix<T>(read(a).upper().star());
  gemqrt(Side::right, Operation::adjoint, a, t, c);
  bench.expect("geqrt and gemqrt", read(c), a0.star());

  c = bench.matrix<T>(a0 * x0);
  gels(Operation::none, bench.matrix<T>(a0), c);
  bench.expect("gels", read(c).corner(n, k), x0);
  c = bench.matrix<T>(a0 * x0);
  gels(Operation::adjoint, bench.matrix<T>(a0.star()), c);
  bench.expect("gels of the adjoint", read(c).corner(n, k), x0);

  const Dense low_rank = a0.corner(m, 2) * a0.corner(n, 2).star();
  const auto values = bench.vector<Real<T>>(bench.random(n));
  c = bench.matrix<T>(low_rank * x0);
  EXPECT_EQ(gelsd(bench.matrix<T>(low_rank), c, values, Real<T>(1e-3)), 2);
  bench.expect("gelsd", low_rank * read(c).corner(n, k), low_rank * x0);
}

TYPED_TEST(CppRoutines, QrAndLeastSquares) {
  this->everywhere(least_squares<TypeParam>);
}

template <class T>
void hermitian_spectra(Bench& bench) {
  const Dense h0 = bench.definite(n);
  const Dense b0 = bench.definite(n);
  MatrixView<T> a;
  VectorView<Real<T>> values;
  const auto fresh = [&] { return a = bench.matrix<T>(h0.lower()); };
  const auto blank = [&] { return values = bench.vector<Real<T>>(bench.random(n)); };
  const auto expect_pairs = [&](const char* what, const Dense& vectors, const Dense& metric) {
    const Dense lambda = read(values).corner(vectors.columns, 1).as_diagonal();
    bench.expect(what, h0 * vectors, metric * vectors * lambda);
    bench.expect(what, vectors.star() * metric * vectors, identity(vectors.columns));
  };

  heev(Eigenvectors::compute, lower, fresh(), blank());
  expect_pairs("heev", read(a), identity(n));
  const Dense all = read(values);
  heevd(Eigenvectors::compute, lower, fresh(), blank());
  expect_pairs("heevd", read(a), identity(n));
  hegvd(Eigenproblem::ax_lambda_bx, Eigenvectors::compute, lower, fresh(), bench.matrix<T>(b0),
        blank());
  expect_pairs("hegvd", read(a), b0);
  const Dense generalised = read(values);

  const auto vectors = bench.matrix<T>(bench.random(n, 2));
  EXPECT_EQ(heevr(Spectrum::numbered(1, 2), lower, fresh(), blank(), vectors), 2);
  expect_pairs("heevr", read(vectors), identity(n));
  bench.expect("heevr's first", read(values)(0), all(1));
  const double middle = (all(2) + all(3)).real() / 2;
  EXPECT_EQ(heevr(Spectrum::between(0, middle), lower, fresh(), blank()), 3);
  bench.expect("heevr in an interval", read(values).corner(3, 1), all.corner(3, 1));

  if constexpr (is_real<T>) {
    syev(Eigenvectors::skip, lower, fresh(), blank());
    bench.expect("syev", read(values), all);
    syevd(Eigenvectors::skip, lower, fresh(), blank());
    bench.expect("syevd", read(values), all);
    syevr(Spectrum::all(), lower, fresh(), blank());
    bench.expect("syevr", read(values), all);
    sygvd(Eigenproblem::ax_lambda_bx, Eigenvectors::skip, lower, fresh(), bench.matrix<T>(b0),
          blank());
    bench.expect("sygvd", read(values), generalised);
  }
}

TYPED_TEST(CppRoutines, HermitianEigenproblems) {
  this->everywhere(hermitian_spectra<TypeParam>);
}

template <class T>
void singular_values(Bench& bench) {
  const Dense tall = bench.random(m, n);
  for (const Dense& a0 : {tall, tall.star()}) {
    VectorView<Real<T>> values;
    MatrixView<T> u;
    MatrixView<T> vt;
    const auto prepare = [&](Index u_columns, Index vt_rows) {
      values = bench.vector<Real<T>>(bench.random(n));
      u = bench.matrix<T>(bench.random(a0.rows, u_columns));
      vt = bench.matrix<T>(bench.random(vt_rows, a0.columns));
      return bench.matrix<T>(a0);
    };
    const auto expect_factors = [&](const char* what) {
      const Dense left = read(u).corner(a0.rows, n) * read(values).as_diagonal();
      bench.expect(what, left * read(vt).corner(n, a0.columns), a0);
      bench.expect(what, read(u).star() * read(u), identity(u.columns()));
      bench.expect(what, read(vt) * read(vt).star(), identity(vt.rows()));
    };
    for (const auto function : {gesvd<MatrixView<T>&>, gesdd<MatrixView<T>&>}) {
      auto a = prepare(n, n);
      function(a, values, u, vt);
      expect_factors("thin factors");
      a = prepare(a0.rows, a0.columns);
      function(a, values, u, vt);
      expect_factors("whole factors");
      a = prepare(n, n);
      (a0.rows == m ? u : vt) = a;
      function(a, values, u, vt);
      expect_factors("a factor in place");
      const Dense expected = read(values);
      a = prepare(n, n);
      function(a, values, {}, {});
      bench.expect("values alone", read(values), expected);
    }
  }
}

TYPED_TEST(CppRoutines, SingularValues) {
  this->everywhere(singular_values<TypeParam>);
}

template <class T>
void general_spectra(Bench& bench) {
  const Dense a0 = bench.random(n, n);
  VectorView<T> values;
  VectorView<T> imaginary;
  MatrixView<T> right;
  const auto prepare = [&] {
    values = bench.vector<T>(bench.random(n));
    imaginary = bench.vector<T>(Number(0) * bench.random(n));
    right = bench.matrix<T>(Number(0) * a0);
    return bench.matrix<T>(a0);
  };
  // A real matrix has a block of order 2 for each conjugate pair.
  const auto lambda = [&] {
    const Dense parts = read(imaginary);
    return read(values).as_diagonal() + Dense(n, n, [&](Index i, Index j) {
             return j == i + (parts(i).real() > 0 ? 1 : -1) ? parts(i) : 0;
           });
  };
  const auto expect_pairs = [&](const char* what) {
    bench.expect(what, a0 * read(right), read(right) * lambda());
    EXPECT_GT(read(right).one_norm(), 0.5) << what;
  };
  const auto left = bench.matrix<T>(a0);
  const auto scale = bench.vector<Real<T>>(bench.random(n));
  const auto conditions = bench.vector<Real<T>>(Number(0) * bench.random(n));
  const auto separations = bench.vector<Real<T>>(Number(0) * bench.random(n));
  const auto run = [&](const auto&... outputs) {
    auto a = prepare();
    geev(a, outputs..., {}, right);
    expect_pairs("geev");
    a = prepare();
    geevx(Balance::both, a, outputs..., {}, right, scale);
    expect_pairs("geevx");
    a = prepare();
    return geevx(Balance::none, a, outputs..., left, right, scale, conditions, separations);
  };
  Balancing<Real<T>> balancing{};
  if constexpr (is_real<T>) {
    balancing = run(values, imaginary);
  } else {
    balancing = run(values);
  }
  expect_pairs("geevx with conditions");
  bench.expect("left vectors", read(left).star() * a0, lambda() * read(left).star());
  bench.expect("geevx's norm", balancing.norm, a0.one_norm());
  bench.expect("geevx's scale", read(scale).as_diagonal(), identity(n));
  EXPECT_TRUE(balancing.begin == 0 && balancing.end == n);
  EXPECT_TRUE(read(conditions)(0).real() > 0 && read(separations)(0).real() > 0);
}

TYPED_TEST(CppRoutines, GeneralEigenproblems) {
  this->everywhere(general_spectra<TypeParam>);
}

}  // namespace
}  // namespace cpp_routines
