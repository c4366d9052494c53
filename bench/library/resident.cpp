// Calls on resident operands, against cuBLAS on the same memory and a stream of its own.
#include <algorithm>
#include <array>
#include <cmath>

#include "data.hpp"
#include "ours.hpp"
#include "parts.hpp"

namespace bench {
namespace {

struct Operands {
  int n;
  double* a;
  double* b;
  double* output;
  double* sum;  // on the host
};

struct Routine {
  std::string name;
  std::array<int, 3> orders;
  // How many dimensions a, b and the output have: 0 for one that is not used.
  std::array<int, 3> dimensions;
  std::function<outboard_status(const Operands&)> ours;
  std::function<void(const Operands&)> theirs;

  std::size_t doubles_in(std::size_t operand, int n) const {
    return (name[0] == 'z' ? 2 : 1) * std::llround(std::pow(n, dimensions[operand]));
  }
};

// With beta = 0, or a small alpha, no number of repeats makes the values overflow.
std::vector<Routine> resident_routines(const Peer& peer, cublasHandle_t blas) {
  static constexpr double one = 1;
  static constexpr double zero = 0;
  static constexpr double small = 1e-3;
  static constexpr cuDoubleComplex complex_one{1, 0};
  static constexpr cuDoubleComplex complex_zero{0, 0};
  constexpr cublasOperation_t plain = CUBLAS_OP_N;
  return {
      {"daxpy",
       {256, 1 << 20, 1 << 25},
       {1, 0, 1},
       [](const Operands& x) { return outboard_daxpy(x.n, small, x.a, 1, x.output, 1); },
       [&peer, blas](const Operands& x) { peer.daxpy(blas, x.n, &small, x.a, 1, x.output, 1); }},
      {"ddot",
       {256, 1 << 20, 1 << 25},
       {1, 0, 1},
       [](const Operands& x) { return outboard_ddot(x.n, x.a, 1, x.output, 1, x.sum); },
       [&peer, blas](const Operands& x) { peer.ddot(blas, x.n, x.a, 1, x.output, 1, x.sum); }},
      {"dgemv",
       {32, 1024, 8192},
       {2, 1, 1},
       [](const Operands& x) {
         return outboard_dgemv('N', x.n, x.n, 1, x.a, x.n, x.b, 1, 0, x.output, 1);
       },
       [&peer, blas](const Operands& x) {
         peer.dgemv(blas, plain, x.n, x.n, &one, x.a, x.n, x.b, 1, &zero, x.output, 1);
       }},
      {"dgemm",
       {32, 512, 4096},
       {2, 2, 2},
       [](const Operands& x) {
         return outboard_dgemm('N', 'N', x.n, x.n, x.n, 1, x.a, x.n, x.b, x.n, 0, x.output, x.n);
       },
       [&peer, blas](const Operands& x) {
         peer.dgemm(blas, plain, plain, x.n, x.n, x.n, &one, x.a, x.n, x.b, x.n, &zero, x.output,
                    x.n);
       }},
      {"dtrsm",
       {32, 512, 4096},
       {2, 0, 2},
       [](const Operands& x) {
         return outboard_dtrsm('L', 'L', 'N', 'N', x.n, x.n, 1, x.a, x.n, x.output, x.n);
       },
       [&peer, blas](const Operands& x) {
         peer.dtrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, plain, CUBLAS_DIAG_NON_UNIT,
                    x.n, x.n, &one, x.a, x.n, x.output, x.n);
       }},
      {"zgemm",
       {32, 512, 2048},
       {2, 2, 2},
       [](const Operands& x) {
         const auto typed = [](double* data) {
           return reinterpret_cast<outboard_complex_double*>(data);
         };
         return outboard_zgemm('N', 'N', x.n, x.n, x.n, 1, typed(x.a), x.n, typed(x.b), x.n, 0,
                               typed(x.output), x.n);
       },
       [&peer, blas](const Operands& x) {
         const auto typed = [](double* data) { return reinterpret_cast<cuDoubleComplex*>(data); };
         peer.zgemm(blas, plain, plain, x.n, x.n, x.n, &complex_one, typed(x.a), x.n, typed(x.b),
                    x.n, &complex_zero, typed(x.output), x.n);
       }}};
}

// A triangle close to minus the identity, so that thousands of solves in place keep the values'
// size.
void tame_triangle(std::vector<double>& matrix, std::size_t order) {
  for (double& value : matrix) value *= 1e-4 / order;
  for (std::size_t row = 0; row < order; ++row) matrix[row * (order + 1)] = -1;
}

Owned<double> make_resident(const std::vector<double>& values) {
  Owned<double> memory = allocate(OUTBOARD_RESIDENT, values.size());
  copy_values(values.size(), values.data(), memory.get());
  return memory;
}

void add_figures(std::vector<std::string>& row, const std::vector<double>& seconds, int calls) {
  const double ours = seconds[0] / calls * 1e6;
  const double theirs = seconds[1] / calls * 1e6;
  row.push_back(fixed(ours, 1));
  row.push_back(fixed(theirs, 1));
  row.push_back(mark(ours - theirs, ours - theirs <= std::max(3.0, 0.02 * theirs), 1));
}

void time_routine(const Peer& peer, cudaStream_t stream, const Routine& routine, int n) {
  std::vector<double> first = random_values(routine.doubles_in(0, n));
  if (routine.name == "dtrsm") tame_triangle(first, n);
  const std::vector<double> initial = random_values(routine.doubles_in(2, n));
  const Owned<double> a = make_resident(first);
  const Owned<double> b = make_resident(random_values(routine.doubles_in(1, n)));
  const Owned<double> output = make_resident(initial);
  double sum = 0;
  const Operands operands{n, a.get(), b.get(), output.get(), &sum};

  const auto ours = [&](int calls) -> Action {
    return [&, calls] {
      for (int call = 0; call < calls; ++call) check(routine.ours(operands));
      check(outboard_wait());
    };
  };
  const auto theirs = [&](int calls) -> Action {
    return [&, calls] {
      for (int call = 0; call < calls; ++call) routine.theirs(operands);
      peer.wait(stream);
    };
  };
  const auto result_of = [&](const Action& side) {
    copy_values(initial.size(), initial.data(), output.get());
    sum = 0;
    side();
    std::vector<double> result(initial.size() + 1, sum);
    copy_values(initial.size(), output.get(), result.data());
    return result;
  };

  std::vector<std::string> row{routine.name, std::to_string(n)};
  const std::vector<double> expected = result_of(theirs(1));
  compare_results(routine.name + " of order " + std::to_string(n), result_of(ours(1)), expected);
  const double call_seconds = interleave(4, {ours(1), theirs(1)})[1];
  const auto calls_in = [&](double seconds, double fewest, double most) {
    return static_cast<int>(std::clamp(seconds / call_seconds, fewest, most));
  };
  const int chain = calls_in(0.01, 8, 1000);
  add_figures(row, interleave(12, {ours(chain), theirs(chain)}), chain);
  add_figures(row, interleave(calls_in(0.05, 30, 500), {ours(1), theirs(1)}), 1);
  print_row(row);
}

}  // namespace

void time_resident(const Peer& peer, int divisor) {
  cudaStream_t stream = nullptr;
  peer.create_stream(&stream, cudaStreamNonBlocking);
  const auto stream_owner = own(stream, peer.destroy_stream);
  cublasHandle_t blas = nullptr;
  peer.create_blas(&blas);
  const auto blas_owner = own(blas, peer.destroy_blas);
  peer.set_stream(blas, stream);

  print_header("Microseconds per call on resident operands (target: 2% or 3 microseconds added)",
               {"Routine", "n", "In a chain: Outboard", "cuBLAS", "Added", "With a wait: Outboard",
                "cuBLAS", "Added"});
  for (const Routine& routine : resident_routines(peer, blas)) {
    for (const int order : routine.orders) {
      const int n = std::max(order / divisor, 2);
      expect_offloaded(routine.name, [&] { time_routine(peer, stream, routine, n); });
    }
  }
}

}  // namespace bench
