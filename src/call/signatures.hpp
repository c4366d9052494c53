// The arguments of each routine's Fortran form.
#pragma once

#include <array>
#include <cstdint>

namespace outboard {

// What an argument means. The matrix that a level-3 routine writes is always `c`, although BLAS
// calls it B in trmm and trsm.
enum class Argument : std::uint8_t {
  side,
  uplo,
  transpose_a,
  transpose_b,
  diagonal,
  m,
  n,
  k,
  kl,
  ku,
  incx,
  incy,
  groups,
  lda,
  ldb,
  ldc,
  alpha,
  beta,
  real_alpha,
  real_beta,
  a,
  b,
  c,
  // Of levels 1 and 2 alone.
  packed,
  x,
  y,
  rotation,  // the five numbers of a modified one
  cosine,    // these are single numbers, which rotg and rotmg give
  sine,
  d1,
  d2,
  // The rest are LAPACK's alone.
  nrhs,
  itype,
  job,   // jobz, jobu or jobvl
  norm,  // the letter
  job_right,
  range,
  lowest,  // vl and vu
  highest,
  first,  // il and iu
  last,
  abstol,
  rcond,
  anorm,
  balanc,
  sense,
  ilo,
  ihi,
  scale,
  rconde,
  rcondv,
  nb,
  t,
  ldt,
  pivots,
  tau,
  values,  // w, wr or s
  imaginary,
  left,  // z, u or vl
  ldleft,
  right,  // vt or vr
  ldright,
  count,  // the rank, or the number of eigenvalues found
  support,
  work,
  lwork,
  rwork,
  lrwork,
  iwork,
  liwork,
  info,
  other,   // an address that needs no name
  result,  // a function's value
};

// Of a BLAS routine's arguments:
constexpr bool is_flag(Argument argument) {
  return argument <= Argument::diagonal;
}
constexpr bool is_size(Argument argument) {
  return argument >= Argument::m && argument <= Argument::ldc;
}
constexpr bool is_matrix(Argument argument) {
  return argument >= Argument::a;
}

namespace signatures {
using enum Argument;
inline constexpr std::array swap{n, x, incx, y, incy};
inline constexpr std::array copy = swap;
inline constexpr std::array scal{n, alpha, x, incx};
inline constexpr std::array real_scal{n, real_alpha, x, incx};
inline constexpr std::array axpy{n, alpha, x, incx, y, incy};
inline constexpr std::array rot{n, x, incx, y, incy, real_alpha, real_beta};
inline constexpr std::array rotm{n, x, incx, y, incy, rotation};
inline constexpr std::array rotg{a, b, cosine, sine};
inline constexpr std::array rotmg{d1, d2, a, alpha, rotation};
inline constexpr std::array dot = swap;
inline constexpr std::array dotu = swap;
inline constexpr std::array dotc = swap;
inline constexpr std::array dsdot = swap;
inline constexpr std::array sdsdot = axpy;
inline constexpr std::array nrm2{n, x, incx};
inline constexpr std::array asum = nrm2;
inline constexpr std::array iamax = nrm2;

inline constexpr std::array gemv{transpose_a, m, n, alpha, a, lda, x, incx, beta, y, incy};
inline constexpr std::array gbmv{transpose_a, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy};
inline constexpr std::array symv{uplo, n, alpha, a, lda, x, incx, beta, y, incy};
inline constexpr std::array hemv = symv;
inline constexpr std::array sbmv{uplo, n, k, alpha, a, lda, x, incx, beta, y, incy};
inline constexpr std::array hbmv = sbmv;
inline constexpr std::array spmv{uplo, n, alpha, packed, x, incx, beta, y, incy};
inline constexpr std::array hpmv = spmv;
inline constexpr std::array trmv{uplo, transpose_a, diagonal, n, a, lda, x, incx};
inline constexpr std::array trsv = trmv;
inline constexpr std::array tbmv{uplo, transpose_a, diagonal, n, k, a, lda, x, incx};
inline constexpr std::array tbsv = tbmv;
inline constexpr std::array tpmv{uplo, transpose_a, diagonal, n, packed, x, incx};
inline constexpr std::array tpsv = tpmv;
inline constexpr std::array ger{m, n, alpha, x, incx, y, incy, a, lda};
inline constexpr std::array geru = ger;
inline constexpr std::array gerc = ger;
inline constexpr std::array syr{uplo, n, real_alpha, x, incx, a, lda};
inline constexpr std::array her = syr;
inline constexpr std::array spr{uplo, n, real_alpha, x, incx, packed};
inline constexpr std::array hpr = spr;
inline constexpr std::array syr2{uplo, n, alpha, x, incx, y, incy, a, lda};
inline constexpr std::array her2 = syr2;
inline constexpr std::array spr2{uplo, n, alpha, x, incx, y, incy, packed};
inline constexpr std::array hpr2 = spr2;

inline constexpr std::array gemm{transpose_a, transpose_b, m,   n,    k, alpha, a,
                                 lda,         b,           ldb, beta, c, ldc};
inline constexpr std::array symm{side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc};
inline constexpr std::array hemm = symm;
inline constexpr std::array syrk{uplo, transpose_a, n, k, alpha, a, lda, beta, c, ldc};
inline constexpr std::array herk{uplo, transpose_a, n, k, real_alpha, a, lda, real_beta, c, ldc};
inline constexpr std::array syr2k{uplo, transpose_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
inline constexpr std::array her2k{uplo, transpose_a, n,   k,         alpha, a,
                                  lda,  b,           ldb, real_beta, c,     ldc};
inline constexpr std::array trmm{side, uplo, transpose_a, diagonal, m, n, alpha, a, lda, c, ldc};
inline constexpr std::array trsm = trmm;
// An array for each of gemm's arguments, then the number of groups, and an array of their sizes.
inline constexpr std::array gemm_batch{other, other, other, other, other, other,  other, other,
                                       other, other, other, other, other, groups, other};

// clang-format off
inline constexpr std::array getrf{m, n, a, lda, pivots, info};
inline constexpr std::array getrs{transpose_a, n, nrhs, a, lda, pivots, b, ldb, info};
inline constexpr std::array gesv{n, nrhs, a, lda, pivots, b, ldb, info};
inline constexpr std::array getri{n, a, lda, pivots, work, lwork, info};
inline constexpr std::array potrf{uplo, n, a, lda, info};
inline constexpr std::array potrs{uplo, n, nrhs, a, lda, b, ldb, info};
inline constexpr std::array posv = potrs;
inline constexpr std::array potri = potrf;
inline constexpr std::array trtri{uplo, diagonal, n, a, lda, info};
inline constexpr std::array trtrs{uplo, transpose_a, diagonal, n, nrhs, a, lda, b, ldb, info};
inline constexpr std::array geqrf{m, n, a, lda, tau, work, lwork, info};
inline constexpr std::array orgqr{m, n, k, a, lda, tau, work, lwork, info};
inline constexpr std::array ungqr = orgqr;
inline constexpr std::array ormqr{side, transpose_a, m, n, k, a, lda, tau, b, ldb, work, lwork, info};
inline constexpr std::array unmqr = ormqr;
inline constexpr std::array gels{transpose_a, m, n, nrhs, a, lda, b, ldb, work, lwork, info};
inline constexpr std::array gelsd{
    m, n, nrhs, a, lda, b, ldb, values, rcond, count, work, lwork, iwork, info};
inline constexpr std::array complex_gelsd{
    m, n, nrhs, a, lda, b, ldb, values, rcond, count, work, lwork, rwork, iwork, info};
inline constexpr std::array syev{job, uplo, n, a, lda, values, work, lwork, info};
inline constexpr std::array heev{job, uplo, n, a, lda, values, work, lwork, rwork, info};
inline constexpr std::array syevd{job, uplo, n, a, lda, values, work, lwork, iwork, liwork, info};
inline constexpr std::array heevd{
    job, uplo, n, a, lda, values, work, lwork, rwork, lrwork, iwork, liwork, info};
inline constexpr std::array syevr{
    job, range, uplo, n, a, lda, lowest, highest, first, last, abstol, count, values, left, ldleft,
    support, work, lwork, iwork, liwork, info};
inline constexpr std::array heevr{
    job, range, uplo, n, a, lda, lowest, highest, first, last, abstol, count, values, left, ldleft,
    support, work, lwork, rwork, lrwork, iwork, liwork, info};
inline constexpr std::array sygvd{
    itype, job, uplo, n, a, lda, b, ldb, values, work, lwork, iwork, liwork, info};
inline constexpr std::array hegvd{
    itype, job, uplo, n, a, lda, b, ldb, values, work, lwork, rwork, lrwork, iwork, liwork, info};
inline constexpr std::array gesvd{
    job, job_right, m, n, a, lda, values, left, ldleft, right, ldright, work, lwork, info};
inline constexpr std::array complex_gesvd{
    job, job_right, m, n, a, lda, values, left, ldleft, right, ldright, work, lwork, rwork, info};
inline constexpr std::array gesdd{
    job, m, n, a, lda, values, left, ldleft, right, ldright, work, lwork, iwork, info};
inline constexpr std::array complex_gesdd{
    job, m, n, a, lda, values, left, ldleft, right, ldright, work, lwork, rwork, iwork, info};
inline constexpr std::array geev{
    job, job_right, n, a, lda, values, imaginary, left, ldleft, right, ldright, work, lwork, info};
inline constexpr std::array complex_geev{
    job, job_right, n, a, lda, values, left, ldleft, right, ldright, work, lwork, rwork, info};
inline constexpr std::array geevx{
    balanc, job, job_right, sense, n, a, lda, values, imaginary, left, ldleft, right, ldright, ilo,
    ihi, scale, anorm, rconde, rcondv, work, lwork, iwork, info};
inline constexpr std::array complex_geevx{
    balanc, job, job_right, sense, n, a, lda, values, left, ldleft, right, ldright, ilo, ihi, scale,
    anorm, rconde, rcondv, work, lwork, rwork, info};
inline constexpr std::array geqrt{m, n, nb, a, lda, t, ldt, work, info};
inline constexpr std::array gemqrt{
    side, transpose_a, m, n, k, nb, a, lda, t, ldt, b, ldb, work, info};
inline constexpr std::array gecon{norm, n, a, lda, anorm, rcond, work, other, info};
inline constexpr std::array pocon{uplo, n, a, lda, anorm, rcond, work, other, info};
inline constexpr std::array trcon{norm, uplo, diagonal, n, a, lda, rcond, work, other, info};
inline constexpr std::array lange{norm, m, n, a, lda, work};
inline constexpr std::array lansy{norm, uplo, n, a, lda, work};
inline constexpr std::array lanhe = lansy;
// clang-format on

// More arguments than the routine has, in either domain, and than another of its name is likely to.
constexpr std::array<Argument, 16> unread(std::size_t lwork_position = 16) {
  std::array<Argument, 16> arguments{};
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    arguments[position] = position == lwork_position ? lwork : other;
  }
  return arguments;
}
inline constexpr std::array geqp3 = unread(7);
inline constexpr std::array gelsy = unread(11);
inline constexpr std::array sytrf = unread(6);
inline constexpr std::array hetrf = sytrf;
inline constexpr std::array gebal = unread();
inline constexpr std::array qrdc2 = unread();
inline constexpr std::array qrls = unread();
}  // namespace signatures

inline constexpr std::size_t most_arguments = signatures::heevr.size();

}  // namespace outboard
