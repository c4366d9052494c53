// Between a typed call and the arguments of a BLAS function.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "call/abi.hpp"
#include "call/call.hpp"

namespace outboard {

// Nothing if BLAS would reject an argument. A row-major call becomes its column-major equivalent.
std::optional<Call> decode(const RawCall& raw, Convention convention, IntegerWidth width);

// The products of a gemm_batch, in order. Nothing if any would be rejected.
std::optional<std::vector<Call>> decode_batch(const RawCall& raw, IntegerWidth width);

// The arguments of `call` for a library of either integer width.
class EncodedCall {
 public:
  EncodedCall(const Call& call, Convention convention);
  EncodedCall(const EncodedCall&) = delete;
  EncodedCall& operator=(const EncodedCall&) = delete;

  const RawCall& raw() const { return raw_; }

 private:
  struct alignas(std::complex<double>) Value {
    std::array<std::byte, sizeof(std::complex<double>)> bytes;
  };

  std::array<Value, most_arguments> values_{};
  RawCall raw_;  // points into values_
};

}  // namespace outboard
