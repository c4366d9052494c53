// Norms of a matrix on the device, and of the inverse of one that is factored.
#pragma once

#include <vector>

#include "lapack/exchange.hpp"

namespace outboard::lapack {

double norm_of(Exchange& device, const Matrix& a, Norm norm);
// The 1-norm, from a triangle that has zeros opposite.
double norm_of_symmetric(Exchange& device, const Matrix& triangle);

struct Triangle {
  Matrix matrix;
  Part part;
  bool adjoint = false;
  Diagonal diagonal = Diagonal::stored;
};
// A matrix is their product, apart from any pivoting, which leaves these norms as they are.
using Factors = std::vector<Triangle>;

inline Factors lu_factors(const Matrix& packed) {
  return {{packed, Part::lower, false, Diagonal::unit}, {packed, Part::upper}};
}
inline Factors cholesky_factors(const Matrix& lower) {
  return {{lower, Part::lower}, {lower, Part::lower, true}};
}

// If the call has an operand for it. `norm` is that of the matrix before it was factored.
void give_condition(Exchange& device, const LapackCall& call, double norm, const Factors& factors);

}  // namespace outboard::lapack
