# Usage: Rscript operations.R OPERATION ORDER
# Prints the relative residual of one operation. The checks multiply by vectors alone, which stays
# on the host.
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
set.seed(1)
a <- matrix(rnorm(n * n), n) + diag(3 * sqrt(n), n)
s <- a + t(a)
tall <- matrix(rnorm(2 * n * n), 2 * n)
x <- rnorm(n)
gap <- function(actual, expected) max(Mod(actual - expected)) / max(Mod(expected))
check_qr <- function(f) gap(qr.qy(f, c(qr.R(f) %*% x, numeric(n))), tall[, f$pivot] %*% x)

residual <- switch(arguments[1],
  product = gap((a %*% s) %*% x, a %*% (s %*% x)),
  gram = gap(crossprod(a) %*% x, t(a) %*% (a %*% x)),
  solve = gap(solve(a, a %*% x), x),
  inverse = gap(solve(a) %*% (a %*% x), x),
  cholesky = {
    u <- chol(s)
    gap(t(u) %*% (u %*% x), s %*% x)
  },
  definite_inverse = gap(chol2inv(chol(s)) %*% (s %*% x), x),
  triangular_solve = gap(backsolve(a, (a * upper.tri(a, diag = TRUE)) %*% x), x),
  qr = check_qr(qr(tall)),
  pivoted_qr = check_qr(qr(tall, LAPACK = TRUE)),
  least_squares = gap(coef(lm(drop(tall %*% x) ~ tall - 1)), x),
  symmetric_eigen = with(eigen(s), gap(s %*% (vectors %*% x), vectors %*% (values * x))),
  eigen = with(eigen(a), gap(a %*% (vectors %*% x), vectors %*% (values * x))),
  svd = with(svd(a), gap(u %*% (d * (t(v) %*% x)), a %*% x)),
  stop("unknown operation")
)
cat(residual, "\n")
