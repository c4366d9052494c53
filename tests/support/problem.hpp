// Random level-3 problems, and a check of their answers that shares no code with the product.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "call/call.hpp"
#include "plan/cost.hpp"

namespace outboard::testing {

using Random = std::mt19937_64;

std::int64_t between(Random& random, std::int64_t least, std::int64_t most);

template <typename T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[between(random, 0, std::ssize(choices) - 1)];
}

struct Sizes {
  std::int64_t rows;
  std::int64_t columns;  // a rank update uses `rows` for both
  std::int64_t depth;    // ignored by routines with a side
};

// Random flags and scalars, with no operands yet.
Call random_flags(Function function, Random& random);

// Gives `flags` operands of these sizes that start at `base`, each with `padding` spare rows.
Call with_shapes(Call flags, Precision precision, Sizes sizes, std::int64_t padding = 0,
                 std::byte* base = nullptr);

// A plain product with shapes but no memory, for planning.
inline Call dgemm(Sizes sizes) {
  return with_shapes({}, Precision::d, sizes);
}

// The same product as a job, on a device with unlimited memory.
inline Job dgemm_job(Sizes sizes) {
  return job_of(dgemm(sizes), INT64_MAX).value();
}

// Whatever the routine must not read is NaN: padding, unreferenced triangles, a unit diagonal, the
// imaginary part of a Hermitian one, C when beta is 0, and A and B when alpha is 0.
class Problem {
 public:
  Problem(const Call& flags, Precision precision, Sizes sizes, Random& random);
  Problem(Function function, Sizes sizes, Random& random)
      : Problem(random_flags(function, random), function.precision, sizes, random) {}
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  const Call& call() const { return call_; }
  std::vector<std::byte>& storage() { return storage_; }
  void reset() { std::copy(original_.begin(), original_.end(), storage_.begin()); }

  // The answer is right, and nothing outside it was written.
  ::testing::AssertionResult solved() const;

 private:
  std::string describe() const;

  std::vector<std::byte> storage_;
  std::vector<std::byte> original_;
  Call call_;
};

}  // namespace outboard::testing
