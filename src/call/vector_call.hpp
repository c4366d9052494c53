// Calls of BLAS levels 1 and 2.
#pragma once

#include <array>
#include <complex>
#include <optional>

#include "call/abi.hpp"
#include "call/call.hpp"

namespace outboard {

// A vector as a matrix of one row, whose stride is the size of its increment.
struct Strided {
  Matrix elements{};
  bool backward = false;

  std::int64_t increment() const { return backward ? -elements.stride : elements.stride; }
};

// A valid call. Operands that the routine does not take are empty.
struct VectorCall {
  Function function;
  bool unsupported = false;  // only the host makes it
  Part uplo = Part::all;
  Transpose transpose = Transpose::none;
  Diagonal diagonal = Diagonal::stored;
  std::int64_t rows = 0;  // m and n, or n twice
  std::int64_t columns = 0;
  std::int64_t below = 0;  // the diagonals of a band: kl and ku, or k twice
  std::int64_t above = 0;
  std::complex<double> alpha = 1;  // in rot, the cosine and the sine
  std::complex<double> beta = 0;
  std::array<double, 5> rotation{};
  Matrix a{};  // as it is stored: full, banded, or packed in one column
  Strided x{};
  Strided y{};
  std::byte* result = nullptr;  // on the host, in the type of the function's value

  bool empty() const { return rows == 0 || columns == 0; }
  bool has(Argument argument) const { return takes(function.routine, argument); }
  Part part_of_a() const { return has(Argument::k) || has(Argument::packed) ? Part::all : uplo; }
  // Single-precision vectors with a sum in double, which vendors lack.
  bool widens() const { return row_of(function.routine).domain == Domain::single; }
};

// Nothing if BLAS would reject an argument. Sizes are 64 bits wide.
std::optional<VectorCall> decode_vectors(const RawCall& raw, std::byte* result);

// The Fortran arguments of `call`, for a library of either integer width. Scalars are aligned to
// their size.
class EncodedVectorCall {
 public:
  explicit EncodedVectorCall(const VectorCall& call);
  EncodedVectorCall(const EncodedVectorCall&) = delete;
  EncodedVectorCall& operator=(const EncodedVectorCall&) = delete;

  const RawCall& raw() const { return raw_; }

 private:
  alignas(16) std::array<std::array<std::byte, 48>, signatures::gbmv.size()> values_;
  RawCall raw_;  // points into values_
};

}  // namespace outboard
