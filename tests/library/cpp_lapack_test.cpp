// Every LAPACK routine of the C++ interface against plain loops.
#include "cpp_support.hpp"

namespace cpp_routines {
namespace {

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
