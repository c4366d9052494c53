// LAPACK's routines, made of a device's operations. Each leaves its results in the exchange, or
// throws Declined wherever the host's own verdict is wanted.
#pragma once

#include "call/lapack_call.hpp"
#include "lapack/exchange.hpp"

namespace outboard::lapack {

void lu(Exchange& device, const LapackCall& call);
void cholesky(Exchange& device, const LapackCall& call);
void triangular(Exchange& device, const LapackCall& call);

void qr(Exchange& device, const LapackCall& call);
void block_qr(Exchange& device, const LapackCall& call);
void least_squares(Exchange& device, const LapackCall& call);
void minimum_norm(Exchange& device, const LapackCall& call);

void symmetric_eigen(Exchange& device, const LapackCall& call);
void eigen(Exchange& device, const LapackCall& call);
void svd(Exchange& device, const LapackCall& call);

void condition(Exchange& device, const LapackCall& call);
void norm(Exchange& device, const LapackCall& call);

// In the order of Method.
inline constexpr std::array drivers{
    lu,  cholesky, triangular, qr,        least_squares, minimum_norm, symmetric_eigen,
    svd, eigen,    block_qr,   condition, norm};

// The quick SVD gives up on single precision at condition numbers that random matrices reach.
inline Precision working_precision(const LapackCall& call, const Solver& solver) {
  const bool uses_svd = call.method() == Method::svd || call.method() == Method::minimum_norm;
  return uses_svd && solver.has_fast_double() ? precision_of(false, is_complex(call.precision()))
                                              : call.precision();
}

}  // namespace outboard::lapack
