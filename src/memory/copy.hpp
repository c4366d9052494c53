#pragma once

#include "call/matrix.hpp"

namespace outboard {

// Copies one part of a host matrix to another of the same shape, touching nothing else of either.
void copy_matrix(const Matrix& to, const Matrix& from, Part part);

}  // namespace outboard
