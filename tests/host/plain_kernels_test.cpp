#include "host/plain_kernels.hpp"

#include "support/problem.hpp"

namespace outboard::testing {
namespace {

using Square = std::array<double, 4>;

Matrix view(Square& values) {
  return {reinterpret_cast<std::byte*>(values.data()), 2, 2, 2, Precision::d};
}

TEST(PlainKernels, MultiplyAndSolveByHand) {
  Square a{1, 3, 2, 4};
  Square b{5, 7, 6, 8};
  Square c{1, 1, 1, 1};
  compute_plainly({.beta = 2, .a = view(a), .b = view(b), .c = view(c)});
  EXPECT_EQ(c, (Square{21, 45, 24, 52}));
  compute_plainly({.routine = Routine::trsm, .uplo = Part::lower, .a = view(a), .c = view(b)});
  EXPECT_EQ(b, (Square{5, -2, 6, -2.5}));
}

TEST(PlainKernels, SolveRandomProblems) {
  Random random(3);
  for (const Function function : blas_functions) {
    for (int trial = 0; trial < 8; ++trial) {
      Problem problem(function,
                      {between(random, 1, 90), between(random, 1, 90), between(random, 1, 90)},
                      random);
      compute_plainly(problem.call());
      ASSERT_TRUE(problem.solved());
    }
  }
}

TEST(TheCheck, NoticesOneWrongElementAndOneStrayWrite) {
  Random random(4);
  Problem problem(Call{.routine = Routine::syrk, .uplo = Part::lower}, Precision::s, {50, 50, 50},
                  random);
  for (const auto& [row, column] : {std::pair{40, 3}, std::pair{3, 40}}) {
    problem.reset();
    compute_plainly(problem.call());
    ASSERT_TRUE(problem.solved());
    *reinterpret_cast<float*>(problem.call().c.at(row, column)) = 0.125F;
    EXPECT_FALSE(problem.solved());
  }
}

}  // namespace
}  // namespace outboard::testing
