#include "call/arguments.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

auto fields(const Call& call) {
  const auto view = [](const Matrix& m) { return std::tuple(m.data, m.rows, m.columns, m.stride); };
  return std::tuple(call.routine, call.side, call.uplo, call.transpose_a, call.transpose_b,
                    call.diagonal, call.alpha, call.beta, view(call.a), view(call.b), view(call.c));
}

TEST(Arguments, SurviveEncodingInEveryConventionAndWidth) {
  Random random(1);
  for (const Function function : blas_functions) {
    for (const Convention convention : {Convention::fortran, Convention::cblas}) {
      for (const IntegerWidth width : {IntegerWidth::narrow, IntegerWidth::wide}) {
        const Call call =
            with_shapes(random_flags(function, random), function.precision, {3, 4, 5}, 2);
        const auto decoded = decode(EncodedCall(call, convention).raw(), convention, width);
        ASSERT_TRUE(decoded);
        EXPECT_TRUE(fields(*decoded) == fields(call)) << function.name().data();
      }
    }
  }
}

struct FortranGemm {
  char transpose = 'n';
  std::int64_t m = 3, n = 2, k = 4, lda = 4, ldb = 4, ldc = 3;

  std::optional<Call> decoded(IntegerWidth width = IntegerWidth::wide) const {
    const double one = 1;
    return decode({{Routine::gemm, Precision::d},
                   cblas_column_major,
                   {&transpose, "N", &m, &n, &k, &one, &one, &lda, &one, &ldb, &one, &one, &ldc}},
                  Convention::fortran, width);
  }
};

TEST(Arguments, AreRejectedWhereBlasRejectsThem) {
  EXPECT_TRUE(FortranGemm{}.decoded());
  EXPECT_FALSE(FortranGemm{.transpose = 'x'}.decoded());
  EXPECT_FALSE(FortranGemm{.m = -1}.decoded());
  EXPECT_TRUE(FortranGemm{.lda = 3}.decoded());
  EXPECT_FALSE((FortranGemm{.transpose = 't', .lda = 3}.decoded()));
  EXPECT_FALSE((FortranGemm{.m = 0, .ldc = 0}.decoded()));
}

TEST(Arguments, KeepSizesPastTwoToThe31OnlyWhenWide) {
  const FortranGemm huge{.n = (std::int64_t{1} << 32) + 2};
  EXPECT_EQ(huge.decoded(IntegerWidth::wide)->c.columns, huge.n);
  EXPECT_EQ(huge.decoded(IntegerWidth::narrow)->c.columns, 2);
}

TEST(Overlap, IsExactForBlocksOfOneArray) {
  Random random(2);
  std::array<double, 64> array{};
  const Matrix whole{reinterpret_cast<std::byte*>(array.data()), 8, 8, 8, Precision::d};
  const auto range = [&] {
    const std::int64_t begin = between(random, 0, 7);
    return Range{begin, between(random, begin + 1, 8)};
  };
  const auto meet = [](Range x, Range y) { return x.begin < y.end && y.begin < x.end; };
  for (int trial = 0; trial < 2000; ++trial) {
    const std::array ranges{range(), range(), range(), range()};
    EXPECT_EQ(may_overlap(whole.block(ranges[0], ranges[1]), whole.block(ranges[2], ranges[3])),
              meet(ranges[0], ranges[2]) && meet(ranges[1], ranges[3]));
  }
}

TEST(DecodeBatch, TakesFlagsAndSizesByGroupAndMatricesByProduct) {
  const std::array transposes{111, 112};
  const std::array<std::int64_t, 2> sizes{3, 2};
  std::array<std::int64_t, 2> members{1, 2};
  const std::array<std::complex<float>, 2> scalars{{{1, 2}, {3, 4}}};
  std::array<std::byte, 3> places{};
  const std::array matrices{places.data(), &places[1], &places[2]};
  const std::int64_t groups = 2;
  const auto* flag = transposes.data();
  const auto* size = sizes.data();
  const auto* matrix = static_cast<const void*>(matrices.data());
  const RawCall raw{{Routine::gemm_batch, Precision::c},
                    cblas_column_major,
                    {flag, flag, size, size, size, scalars.data(), matrix, size, matrix, size,
                     scalars.data(), matrix, size, &groups, members.data()}};
  const std::vector<Call> calls = decode_batch(raw, IntegerWidth::wide).value();
  ASSERT_EQ(calls.size(), 3);
  EXPECT_EQ(calls[0].c.rows, 3);
  EXPECT_EQ(calls[0].transpose_b, Transpose::none);
  EXPECT_EQ(calls[2].c.rows, 2);
  EXPECT_EQ(calls[2].transpose_b, Transpose::plain);
  EXPECT_EQ(calls[2].beta, std::complex<double>(3, 4));
  EXPECT_EQ(calls[2].c.data, &places[2]);
  members[1] = -1;
  EXPECT_FALSE(decode_batch(raw, IntegerWidth::wide));
}

}  // namespace
}  // namespace outboard::testing
