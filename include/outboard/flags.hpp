// The flags of BLAS and LAPACK. Each value is the letter or number that they use.
#pragma once

#include <cstdint>

namespace outboard {
inline namespace v1 {

enum class Side : char { left = 'L', right = 'R' };
enum class Triangle : char { upper = 'U', lower = 'L' };
enum class Diagonal : char { non_unit = 'N', unit = 'U' };
// For real elements, the adjoint is the transpose.
enum class Operation : char { none = 'N', transpose = 'T', adjoint = 'C' };

enum class Norm : char { one = 'O', infinity = 'I', frobenius = 'F', largest_element = 'M' };
enum class Eigenvectors : char { skip = 'N', compute = 'V' };
enum class Balance : char { none = 'N', permute = 'P', scale = 'S', both = 'B' };
enum class Eigenproblem : std::uint8_t { ax_lambda_bx = 1, abx_lambda_x = 2, bax_lambda_x = 3 };

}  // namespace v1
}  // namespace outboard
