#include <array>
#include <cmath>
#include <complex>
#include <thread>

#include "c_support.hpp"

namespace c_interface {
namespace {

class CRoutines : public RestoringSettings {};

constexpr std::array host_and_device{OUTBOARD_ORDINARY, OUTBOARD_PAGE_LOCKED, OUTBOARD_RESIDENT};

TEST_F(CRoutines, NameTheFirstBadArgumentAndWriteNothing) {
  Numbers a(16, 1);
  Numbers c(16, 7);
  double* const x = a.data();
  EXPECT_EQ(refused(outboard_dgemm('N', '?', 4, 4, -1, 1, x, 4, x, 4, 0, c.data(), 4)), 2);
  EXPECT_EQ(refused(outboard_dgemm('N', 'N', 4, 4, 4, 1, x, 3, x, 4, 0, c.data(), 4)), 8);
  EXPECT_STREQ(outboard_error_message(), "dgemm: argument 8 (lda) is 3, and must be at least 4");
  EXPECT_EQ(refused(outboard_dgemm('n', 't', 4, 4, 4, 1, x, 4, nullptr, 4, 0, c.data(), 4)), 9);
  EXPECT_EQ(refused(outboard_dgemm('N', 'N', 1LL << 31, 4, 4, 1, x, 4, x, 4, 0, c.data(), 4)), 3);
  EXPECT_EQ(refused(outboard_daxpy(1 << 30, 1, x, 4, c.data(), 1)), 3);
  EXPECT_EQ(refused(outboard_ddot(4, x, 1, x, 1, nullptr)), 6);
  EXPECT_EQ(refused(outboard_drotm(4, x, 1, c.data(), 1, nullptr)), 6);
  EXPECT_EQ(refused(outboard_dgesv(4, 1, x, 4, nullptr, c.data(), 4)), 5);
  EXPECT_EQ(refused(outboard_dgesvd('A', 'N', 4, 4, c.data(), 4, x, nullptr, 4, nullptr, 1)), 8);
  std::int32_t rank = 0;
  EXPECT_EQ(refused(outboard_dgelsd(2, 2, 0, x, 2, x + 4, 2, c.data(), -1, &rank)), 3);
  const std::array<std::int32_t, 4> pivots{1, 2, 5, 4};
  EXPECT_EQ(refused(outboard_dgetrs('N', 4, 1, x, 4, pivots.data(), c.data(), 4)), 6);
  const Array small(OUTBOARD_RESIDENT, Numbers(15));
  EXPECT_EQ(refused(outboard_dgemm('N', 'N', 4, 4, 4, 1, x, 4, small.data(), 4, 0, c.data(), 4)),
            9);
  auto* const misaligned = reinterpret_cast<std::complex<double>*>(small.data() + 1);
  EXPECT_EQ(refused(outboard_zdscal(2, 2, misaligned, 1)), 3);
  EXPECT_EQ(c, Numbers(16, 7));
  EXPECT_TRUE(
      succeeds(outboard_dgemm('N', 'N', 0, 4, 0, 1, nullptr, 1, nullptr, 1, 0, nullptr, 1)));
}

TEST_F(CRoutines, GiveLapacksInfoAndPartialResultsWhereverTheMatrixIs) {
  for (const outboard_memory_kind kind : host_and_device) {
    const Array a(kind, {4, 2, -5, 1});
    EXPECT_EQ(outboard_dpotrf('L', 2, a.data(), 2), OUTBOARD_DATA_ERROR);
    EXPECT_EQ(outboard_error_info(), 2);
    EXPECT_EQ(a.read(), (Numbers{2, 1, -5, 0}));

    // The reference LAPACK would stop the program.
    const Array not_finite(kind, {1, NAN, 2, 3});
    std::array<double, 4> values{};
    EXPECT_EQ(refused(outboard_dgeev('N', 'N', 2, not_finite.data(), 2, values.data(), &values[2],
                                     nullptr, 1, nullptr, 1)),
              4);
  }
}

// More than one tile each way, so that the pipeline meets resident blocks at an offset.
TEST_F(CRoutines, MoveOnlyTheOperandsThatAreNotResident) {
  constexpr std::int64_t rows = 530;
  constexpr std::int64_t depth = 3;
  const Numbers left = whole_numbers(rows * depth, 1);
  const Numbers right = whole_numbers(rows * depth, 2);
  const Numbers before = whole_numbers(rows * rows, 3);
  Numbers expected = before;
  outboard_set_offload(OUTBOARD_OFFLOAD_NEVER);
  outboard_dgemm('N', 'T', rows, rows, depth, 2, left.data(), rows, right.data(), rows, 3,
                 expected.data(), rows);
  for (int resident = 1; resident < 8; ++resident) {
    const auto kind = [&](int operand) {
      return (resident & operand) != 0 ? OUTBOARD_RESIDENT : host_and_device[resident % 2];
    };
    const auto moved = [&](int operand, const Numbers& numbers) {
      return (resident & operand) != 0 ? 0 : 8 * std::ssize(numbers);
    };
    const Array a(kind(1), left);
    const Array b(kind(2), right);
    const Array c(kind(4), before);
    const Growth growth("dgemm");
    ASSERT_TRUE(succeeds(outboard_dgemm('N', 'T', rows, rows, depth, 2, a.data(), rows, b.data(),
                                        rows, 3, c.data(), rows)));
    EXPECT_TRUE(c.read() == expected) << resident;
    EXPECT_EQ(growth.offloaded(), 1);
    EXPECT_EQ(growth.up(), moved(1, left) + moved(2, right) + moved(4, before));
    EXPECT_EQ(growth.down(), moved(4, before));
  }
}

TEST_F(CRoutines, StreamHostOperandsPastAResidentOneUnderACap) {
  constexpr std::int64_t order = 48;
  constexpr std::int64_t sides = 120;
  const Numbers triangle = whole_numbers(order * order, 4);
  const Numbers solution = whole_numbers(order * sides, 5);
  Numbers product = solution;
  outboard_dtrmm('L', 'L', 'N', 'U', order, sides, 1, triangle.data(), order, product.data(),
                 order);
  for (const bool a_is_resident : {true, false}) {
    const Array a(a_is_resident ? OUTBOARD_RESIDENT : OUTBOARD_ORDINARY, triangle);
    const Array b(a_is_resident ? OUTBOARD_ORDINARY : OUTBOARD_RESIDENT, solution);
    outboard_set_memory_cap(0, 8 * std::ssize(a_is_resident ? triangle : solution) + 8192);
    outboard_free_cached_memory(0);
    const Growth growth("dtrmm");
    ASSERT_TRUE(succeeds(
        outboard_dtrmm('L', 'L', 'N', 'U', order, sides, 1, a.data(), order, b.data(), order)));
    EXPECT_TRUE(b.read() == product);
    EXPECT_EQ(growth.offloaded(), 1);
    outboard_set_memory_cap(0, OUTBOARD_NO_CAP);
  }
}

TEST_F(CRoutines, UseTheHostWhenResidentMemoryLeavesNoRoomToWork) {
  outboard_free_cached_memory(0);
  const Array a(OUTBOARD_RESIDENT, whole_numbers(128, 6));
  outboard_set_memory_cap(0, 1024);
  const Numbers ones(128, 1);
  const Growth growth("daxpy");
  Numbers expected = a.read();
  for (double& number : expected) number += 2;
  ASSERT_TRUE(succeeds(outboard_daxpy(128, 2, ones.data(), 1, a.data(), 1)));
  EXPECT_EQ(a.read(), expected);
  EXPECT_EQ(growth.offloaded(), 0);
  EXPECT_EQ(growth.down(), 1024);
}

TEST_F(CRoutines, KeepVectorsOnTheHostUnlessForcedOrMapped) {
  const auto offloads = [](outboard_memory_kind kind) {
    const Array x(kind, Numbers(1 << 16, 2));
    const Growth growth("dasum");
    double sum = 0;
    EXPECT_TRUE(succeeds(outboard_dasum(1 << 16, x.data(), 1, &sum)));
    EXPECT_EQ(sum, 1 << 17);
    return std::pair(growth.offloaded(), growth.up());
  };
  using Pair = std::pair<std::int64_t, std::int64_t>;
  EXPECT_EQ(offloads(OUTBOARD_ORDINARY), Pair(0, 0));
  EXPECT_EQ(offloads(OUTBOARD_PAGE_LOCKED), Pair(0, 0));
  if (can_map()) {
    EXPECT_EQ(offloads(OUTBOARD_ZERO_COPY), Pair(1, 0));
  }
  outboard_set_offload(OUTBOARD_OFFLOAD_ALWAYS);
  EXPECT_EQ(offloads(OUTBOARD_ORDINARY), Pair(1, 8 << 16));
}

using Complex = std::complex<double>;

Complex* complexes(const Array& array) {
  return reinterpret_cast<Complex*>(array.data());
}

// Netlib's testers put large numbers in these places, which a product with zero would hide.
TEST_F(CRoutines, IgnoreNanWhereBlasDoesNotRead) {
  const double no = NAN;
  const Array x(OUTBOARD_RESIDENT, {1, 0, 2, 0});
  const Array hermitian(OUTBOARD_RESIDENT, {1, no, 2, 0, no, no, 3, no});
  const Array band(OUTBOARD_RESIDENT, {1, no, 2, 0, 3, no, no, no});
  const Array packed(OUTBOARD_RESIDENT, {1, no, 2, 0, 3, no});
  const Array full(OUTBOARD_RESIDENT, {1, 0, 2, 0, 2, 0, 3, 0});
  const Array wide_band(OUTBOARD_RESIDENT, {no, no, 1, 0, 2, 0, 2, 0, 3, 0, no, no});
  const auto products = [&](int which, Complex alpha, Complex beta, const Numbers& before) {
    const Array y(OUTBOARD_RESIDENT, before);
    Complex* const in = complexes(x);
    Complex* const out = complexes(y);
    EXPECT_TRUE(succeeds(
        which == 0   ? outboard_zhemv('L', 2, alpha, complexes(hermitian), 2, in, 1, beta, out, 1)
        : which == 1 ? outboard_zhbmv('L', 2, 1, alpha, complexes(band), 2, in, 1, beta, out, 1)
        : which == 2 ? outboard_zhpmv('L', 2, alpha, complexes(packed), in, 1, beta, out, 1)
        : which == 3 ? outboard_zgemv('N', 2, 2, alpha, complexes(full), 2, in, 1, beta, out, 1)
                     : outboard_zgbmv('N', 2, 2, 1, 1, alpha, complexes(wide_band), 3, in, 1, beta,
                                      out, 1)));
    return y.read();
  };
  for (int which = 0; which < 5; ++which) {
    EXPECT_EQ(products(which, 1, -0.0, Numbers(4, no)), (Numbers{5, 0, 8, 0})) << which;
    EXPECT_EQ(products(which, 0, 0, Numbers(4, no)), Numbers(4, 0)) << which;
  }

  const Array nans(OUTBOARD_RESIDENT, Numbers(4, no));
  const Array y(OUTBOARD_RESIDENT, {1, 2});
  outboard_dgemv('N', 2, 2, 0, nans.data(), 2, nans.data(), 1, 2, y.data(), 1);
  outboard_daxpy(2, 0, nans.data(), 1, y.data(), 1);
  outboard_dger(2, 1, 0, nans.data(), 1, nans.data(), 1, y.data(), 2);
  EXPECT_EQ(y.read(), (Numbers{2, 4}));

  const Array unit(OUTBOARD_RESIDENT, {no, 3, no, no});
  outboard_dtrmv('L', 'N', 'U', 2, unit.data(), 2, y.data(), 1);
  outboard_dtbmv('L', 'N', 'U', 2, 1, unit.data(), 2, y.data(), 1);
  outboard_dtpmv('L', 'N', 'U', 2, unit.data(), y.data(), 1);
  EXPECT_EQ(y.read(), (Numbers{2, 22}));
  outboard_dtrsv('L', 'N', 'U', 2, unit.data(), 2, y.data(), 1);
  outboard_dtbsv('L', 'N', 'U', 2, 1, unit.data(), 2, y.data(), 1);
  outboard_dtpsv('L', 'N', 'U', 2, unit.data(), y.data(), 1);
  EXPECT_EQ(y.read(), (Numbers{2, 4}));

  for (int which = 0; which < 4; ++which) {
    const Array a(OUTBOARD_RESIDENT, {1, no});
    Complex* const in = complexes(x);
    which == 0   ? outboard_zher('L', 1, 2, in, 1, complexes(a), 1)
    : which == 1 ? outboard_zhpr('L', 1, 2, in, 1, complexes(a))
    : which == 2 ? outboard_zher2('L', 1, 1, in, 1, in, 1, complexes(a), 1)
                 : outboard_zhpr2('L', 1, 1, in, 1, in, 1, complexes(a));
    EXPECT_EQ(a.read(), (Numbers{3, 0})) << which;
  }
}

TEST_F(CRoutines, MakeComplexRotationsThatZeroTheSecondNumber) {
  const std::array<Complex, 5> numbers{{0, {3, 1}, {0, -2}, {1e200, -1e200}, {-1e-200, 1e-201}}};
  for (const Complex first : numbers) {
    for (Complex second : numbers) {
      Complex r = first;
      Complex sine = NAN;
      double cosine = NAN;
      ASSERT_TRUE(succeeds(outboard_zrotg(&r, &second, &cosine, &sine)));
      const double allowed = 1e-15 * std::abs(r);
      EXPECT_LE(std::abs(cosine * first + sine * second - r), allowed);
      EXPECT_LE(std::abs(cosine * second - std::conj(sine) * first), allowed);
      EXPECT_NEAR(cosine * cosine + std::norm(sine), 1, 1e-15);
    }
  }
}

TEST_F(CRoutines, FormMixedDotProductsInDoublePrecision) {
  // Long enough for a vectorized kernel. Single precision cannot hold 4097 squared.
  std::array<float, 64> x{4097, -4096};
  std::array<float, 64> y{4097, 4098};
  for (const outboard_offload offload : {OUTBOARD_OFFLOAD_NEVER, OUTBOARD_OFFLOAD_ALWAYS}) {
    ASSERT_TRUE(succeeds(outboard_set_offload(offload)));
    double wide = 0;
    float narrow = 0;
    ASSERT_TRUE(succeeds(outboard_dsdot(64, x.data(), 1, y.data(), 1, &wide)));
    EXPECT_EQ(wide, 1);
    ASSERT_TRUE(succeeds(outboard_sdsdot(64, 2, x.data(), -1, y.data(), -1, &narrow)));
    EXPECT_EQ(narrow, 3);
    ASSERT_TRUE(succeeds(outboard_sdsdot(0, 2, x.data(), 1, y.data(), 1, &narrow)));
    EXPECT_EQ(narrow, 2);
  }
}

TEST_F(CRoutines, ReduceExtremeAndTiedVectorsAsBlasDoes) {
  double norm = 0;
  for (const double scale : {1e-300, 1e300}) {
    const Array x(OUTBOARD_RESIDENT, {3 * scale, 4 * scale});
    outboard_dnrm2(2, x.data(), 1, &norm);
    EXPECT_NEAR(norm / scale, 5, 1e-14);
  }
  Numbers tied(100000, 1);
  tied[70000] = tied[90001] = -2;
  std::int64_t index = 0;
  outboard_idamax(std::ssize(tied), Array(OUTBOARD_RESIDENT, tied).data(), 1, &index);
  EXPECT_EQ(index, 70001);
}

TEST_F(CRoutines, TakeManyThreadsAndSettingsThatChangeMeanwhile) {
  constexpr std::int64_t order = 24;
  const Numbers factor = whole_numbers(order * order, 7);
  Numbers expected(factor.size());
  outboard_dgemm('N', 'N', order, order, order, 1, factor.data(), order, factor.data(), order, 0,
                 expected.data(), order);
  const Growth growth("dgemm");
  outboard_set_offload(OUTBOARD_OFFLOAD_ALWAYS);
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 12; ++round) {
        const Array a(host_and_device[(thread + round) % 3], factor);
        const Array c(host_and_device[round % 3], factor);
        outboard_set_host_threads(1 + round % 3);
        outboard_set_work_division(OUTBOARD_HOST, round % 2 * 0.5);
        outboard_set_memory_cap(0, (round + 1) << 20);
        EXPECT_TRUE(succeeds(outboard_dgemm('N', 'N', order, order, order, 1, a.data(), order,
                                            a.data(), order, 0, c.data(), order)));
        outboard_free_cached_memory(round % 4 == 0 ? OUTBOARD_ALL_DEVICES : OUTBOARD_HOST);
        EXPECT_TRUE(c.read() == expected);
        // Each thread has its own error.
        EXPECT_EQ(refused(thread % 2 == 0 ? outboard_device_count(nullptr)
                                          : outboard_get_work_division(0, nullptr)),
                  1 + thread % 2);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(growth.offloaded(), 48);
}

}  // namespace
}  // namespace c_interface
