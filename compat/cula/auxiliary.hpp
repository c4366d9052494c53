// CULA's own routines that transpose, conjugate and check a matrix. They run on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <string>

#include "arguments.hpp"
#include "host_matrix.hpp"
#include "status.hpp"

namespace outboard::cula {

enum class Turn : std::uint8_t { plain, conjugate };

template <Turn turn, typename T>
T turned(T value) {
  if constexpr (turn == Turn::conjugate) {
    return std::conj(value);
  } else {
    return value;
  }
}

// Visits each row and column a square at a time, so that a transpose stays in the cache.
template <typename Visitor>
void visit_in_squares(std::int64_t rows, std::int64_t columns, Visitor visit) {
  constexpr std::int64_t edge = 32;
  for (std::int64_t left = 0; left < columns; left += edge) {
    for (std::int64_t top = 0; top < rows; top += edge) {
      for (std::int64_t column = left; column < std::min(left + edge, columns); ++column) {
        for (std::int64_t row = top; row < std::min(top + edge, rows); ++row) visit(row, column);
      }
    }
  }
}

// The checked matrix of a routine whose arguments, from `position`, are m, n, a and lda.
template <typename T>
HostMatrix<T> general_matrix(int position, int m, int n, T* a, int lda) {
  require_at_least(position, "m", m, 0);
  require_at_least(position + 1, "n", n, 0);
  require_matrix(position + 2, "a", a, m, n, lda);
  return {position + 2, a, m, n, lda};
}

template <Turn turn, typename T>
void transpose(int m, int n, T* a, int lda, T* b, int ldb) {
  const HostMatrix<T> from = general_matrix(1, m, n, a, lda);
  require_matrix(5, "b", b, n, m, ldb);
  const HostMatrix<T> to(5, b, n, m, ldb, Contents::overwritten);
  visit_in_squares(m, n, [&](std::int64_t row, std::int64_t column) {
    to(column, row) = turned<turn>(from(row, column));
  });
  to.store();
}

template <Turn turn, typename T>
void transpose_in_place(int n, T* a, int lda) {
  require_at_least(1, "n", n, 0);
  require_matrix(2, "a", a, n, n, lda);
  const HostMatrix<T> matrix(2, a, n, n, lda);
  visit_in_squares(n, n, [&](std::int64_t row, std::int64_t column) {
    if (row > column) return;
    const T upper = matrix(row, column);
    matrix(row, column) = turned<turn>(matrix(column, row));
    matrix(column, row) = turned<turn>(upper);
  });
  matrix.store();
}

template <typename T>
void conjugate_elements(T* elements, int count) {
  std::transform(elements, elements + count, elements, turned<Turn::conjugate, T>);
}

template <typename T>
void conjugate(int m, int n, T* a, int lda) {
  const HostMatrix<T> matrix = general_matrix(1, m, n, a, lda);
  for (int column = 0; column < n && m > 0; ++column) conjugate_elements(&matrix(0, column), m);
  matrix.store();
}

template <typename T>
void conjugate_triangle(char uplo, char diag, int m, int n, T* a, int lda) {
  const bool upper = require_letter(1, "uplo", uplo, "UL") == 'U';
  const int unit = require_letter(2, "diag", diag, "UN") == 'U' ? 1 : 0;
  const HostMatrix<T> matrix = general_matrix(3, m, n, a, lda);
  for (int column = 0; column < n; ++column) {
    const int first = upper ? 0 : column + unit;
    const int count = (upper ? std::min(column + 1 - unit, m) : m) - first;
    if (count <= 0) continue;
    conjugate_elements(&matrix(first, column), count);
    // By columns, so that the other triangle is never written.
    matrix.store(first, count, column, 1);
  }
}

template <typename T>
void check_for_nan(int m, int n, T* a, int lda) {
  const HostMatrix<T> matrix = general_matrix(1, m, n, a, lda);
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      const T value = matrix(row, column);
      if (!std::isnan(std::real(value)) && !std::isnan(std::imag(value))) continue;
      throw Failure(culaDataError,
                    "a has NaN in row " + std::to_string(row + 1) + " of column " +
                        std::to_string(column + 1),
                    column + 1);
    }
  }
}

}  // namespace outboard::cula
