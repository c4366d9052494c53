// A matrix whose arithmetic is plain loops.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <vector>

#include "outboard/outboard.hpp"

namespace cpp_routines {

using outboard::Index;
using Number = std::complex<double>;

// The reference. One type serves all precisions, which keeps the tests quick to compile.
struct Dense {
  Dense(Index row_count, Index column_count, const std::function<Number(Index, Index)>& element)
      : rows(row_count), columns(column_count) {
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) elements.push_back(element(i, j));
    }
  }
  Dense(Number only) : rows(1), columns(1), elements{only} {}
  Dense(double only) : Dense(Number(only)) {}

  Number operator()(Index i, Index j = 0) const {
    return elements.at(static_cast<std::size_t>(i + j * rows));
  }
  Dense transpose() const {
    return {columns, rows, [&](Index i, Index j) { return (*this)(j, i); }};
  }
  Dense star() const {
    return {columns, rows, [&](Index i, Index j) { return std::conj((*this)(j, i)); }};
  }
  Dense corner(Index height, Index width) const { return {height, width, *this}; }
  // Zero outside these diagonals.
  Dense within(Index below, Index above) const {
    return {rows, columns,
            [&](Index i, Index j) { return i - j <= below && j - i <= above ? (*this)(i, j) : 0; }};
  }
  Dense lower() const { return within(rows, 0); }
  Dense upper() const { return within(0, columns); }
  Dense with_unit_diagonal() const {
    return {rows, columns, [&](Index i, Index j) { return i == j ? 1 : (*this)(i, j); }};
  }
  Dense as_diagonal() const {
    return {rows, rows, [&](Index i, Index j) { return i == j ? (*this)(i) : 0; }};
  }
  Dense band(Index below, Index above) const {
    return {below + 1 + above, columns, [&](Index diagonal, Index j) {
              const Index i = j + diagonal - above;
              return i >= 0 && i < rows ? (*this)(i, j) : 0;
            }};
  }
  Dense packed_upper() const {
    std::vector<Number> kept;
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i <= j; ++i) kept.push_back((*this)(i, j));
    }
    return {rows * (rows + 1) / 2, 1,
            [&](Index i, Index) { return kept[static_cast<std::size_t>(i)]; }};
  }
  double one_norm() const {
    double largest = 0;
    for (Index j = 0; j < columns; ++j) {
      double sum = 0;
      for (Index i = 0; i < rows; ++i) sum += std::abs((*this)(i, j));
      if (std::isnan(sum)) return sum;
      largest = std::max(largest, sum);
    }
    return largest;
  }

  Index rows;
  Index columns;
  std::vector<Number> elements;
};

inline Dense operator+(const Dense& a, const Dense& b) {
  return {a.rows, a.columns, [&](Index i, Index j) { return a(i, j) + b(i, j); }};
}
inline Dense operator*(Number factor, const Dense& a) {
  return {a.rows, a.columns, [&](Index i, Index j) { return factor * a(i, j); }};
}
inline Dense operator-(const Dense& a, const Dense& b) {
  return a + Number(-1) * b;
}
inline Dense operator*(const Dense& a, const Dense& b) {
  EXPECT_EQ(a.columns, b.rows);
  return {a.rows, b.columns, [&](Index i, Index j) {
            Number sum = 0;
            for (Index k = 0; k < a.columns; ++k) sum += a(i, k) * b(k, j);
            return sum;
          }};
}
inline Dense identity(Index order) {
  return {order, order, [](Index i, Index j) { return i == j ? 1 : 0; }};
}

}  // namespace cpp_routines
