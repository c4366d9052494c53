#pragma once

#include "lapack/exchange.hpp"

namespace outboard::lapack {

struct Singular {
  Numbers values;
  Matrix u;
  Matrix v;
};

// The SVD of a moderate matrix that is not wide, which it destroys. U gets `u_columns`: none, as
// many as `a` has, or as many as `a` has rows. A factor that is not wanted may be empty.
Singular decompose(Exchange& device, const Matrix& a, std::int64_t u_columns, bool wants_v);

}  // namespace outboard::lapack
