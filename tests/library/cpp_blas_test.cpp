// Every BLAS routine of the C++ interface against plain loops.
#include "cpp_support.hpp"

namespace cpp_routines {
namespace {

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

}  // namespace
}  // namespace cpp_routines
