#include "plan/lapack_cost.hpp"

#include <algorithm>

namespace outboard {
namespace {

// One stage of an algorithm. Operations are counted as real ones. The device's figures are an
// H200's, beyond what its gemm rate explains; experience corrects them for other cards.
struct Stage {
  double host_flops = 0;
  double host_slow_flops = 0;
  double device_flops = 0;
  double microseconds_per_column = 0;
  double nanoseconds_per_element = 0;
  // An iteration's small steps, which neither more cores nor wider ones speed up.
  double host_nanoseconds_per_element = 0;
};

class Model {
 public:
  explicit Model(const LapackCall& call)
      : call_(call),
        m_(static_cast<double>(std::max(call.a.rows(), call.a.columns()))),
        n_(static_cast<double>(call.shorter_side())),
        sides_(static_cast<double>(call.side == Side::left ? call.solution.columns()
                                                           : call.solution.rows())),
        cube_(n_ * n_ * n_) {}

  Demand demand() {
    switch (call_.method()) {
      case Method::lu:
        if (!call_.factored) factor(m_ * n_ * n_ - cube_ / 3, 2, 0.25);
        solve(2, call_.factored ? 2.0 / 3 : 1);
        break;
      case Method::cholesky:
        if (!call_.factored) factor(cube_ / 3, 0.5, 0.02);
        solve(2, 1.0 / 3);
        break;
      case Method::triangular: solve(1, 1.0 / 3); break;
      case Method::qr:
      case Method::block_qr:
        if (!call_.factored) qr();
        reflect(call_.b ? sides_ : static_cast<double>(call_.left.columns()) / 2);
        break;
      case Method::minimum_norm: svd(false); [[fallthrough]];
      case Method::least_squares:
        qr();
        reflect(sides_);
        solve(1, 1);
        break;
      case Method::symmetric_eigen: symmetric_eigen(); break;
      case Method::svd:
        if (m_ > 1.5 * n_) qr();
        if (m_ > 1.5 * n_)
          reflect(static_cast<double>(std::max(call_.left.columns(), call_.right.rows())) / 2);
        svd(call_.left || call_.right);
        break;
      case Method::eigen:
        add({8 * cube_, (call_.right ? 6 : 3) * cube_, 8 * cube_, 170, 60, 400}, n_);
        break;
      case Method::condition:
      case Method::norm: break;
    }
    // Each is a few passes over the matrix, which the host makes on one thread.
    if (call_.condition) add({0, 0, 0, 2, 0.05, call_.a.part() == Part::all ? 5.0 : 3.0}, m_);
    if (call_.method() == Method::norm) add({0, 0, 0, 0, 0.02, 0.7}, m_);
    return demand_;
  }

 private:
  void add(const Stage& stage, double rows) {
    const double complex = is_complex(call_.precision()) ? 4 : 1;
    const double relative_size = static_cast<double>(element_bytes(call_.precision())) / 8;
    demand_.flops += stage.device_flops * complex;
    demand_.host_flops += stage.host_flops * complex;
    demand_.host_slow_flops += stage.host_slow_flops * relative_size;
    demand_.host_serial_seconds += stage.host_nanoseconds_per_element * 1e-9 * rows * n_;
    demand_.serial_seconds += stage.microseconds_per_column * 1e-6 * n_ +
                              stage.nanoseconds_per_element * 1e-9 * rows * n_ * relative_size;
  }

  void factor(double flops, double per_column, double per_element) {
    add({1.2 * flops, 0.05 * flops + 16 * m_ * n_, 1.3 * flops, per_column, per_element}, m_);
  }

  // The host inverts in `inverse_fraction` of the operations of solving for an identity.
  void solve(double triangles, double inverse_fraction) {
    if (!call_.solution) return;
    const double flops = triangles * n_ * n_ * sides_;
    add({1.2 * flops * (call_.b ? 1 : inverse_fraction), triangles * 4 * n_ * n_, 1.5 * flops,
         0.3 * triangles, 0.02},
        n_);
  }

  void qr() {
    const double flops = 2 * m_ * n_ * n_ - 2 * cube_ / 3;
    add({1.3 * flops, 0.2 * flops, 1.3 * flops, 3.5, 0.35}, m_);
  }

  void reflect(double vectors) {
    if (vectors == 0) return;
    const double flops = (4 * m_ - 2 * n_) * n_ * vectors;
    add({1.3 * flops, 0.1 * flops + 16 * m_ * n_, 1.5 * flops, 1, 0.1}, m_);
  }

  void symmetric_eigen() {
    const double wanted = static_cast<double>(call_.left.columns()) / n_;
    add({4 * wanted * cube_, 1.2 * cube_, 6 * cube_, 8.5, 4, 15 + 25 * wanted}, n_);
    if (call_.b) factor((1.33 + wanted) * cube_, 1, 0.05);
  }

  void svd(bool vectors) {
    add({vectors ? 9 * cube_ : 0, (vectors ? 4 : 2.5) * cube_, 65 * cube_, 23, 6,
         vectors ? 100.0 : 30.0},
        n_);
  }

  const LapackCall& call_;
  double m_;  // the longer side
  double n_;
  double sides_;
  double cube_;
  Demand demand_;
};

double bytes_in(const Operand& operand) {
  return bytes_in(operand.stored, operand.stored_part);
}

}  // namespace

std::int64_t least_device_bytes(const LapackCall& call) {
  const std::int64_t copies = call.method() == Method::svd ? 3 : 1;
  return (copies * call.a.rows() * call.a.columns() +
          call.solution.rows() * call.solution.columns()) *
         element_bytes(call.precision());
}

std::optional<Job> job_of(const LapackCall& call, std::int64_t memory) {
  if (least_device_bytes(call) > memory) return std::nullopt;
  Demand demand = Model(call).demand();
  demand.upload_bytes = bytes_in(call.a) + bytes_in(call.b);
  for (const Operand& result : call.matrices_written()) demand.download_bytes += bytes_in(result);
  demand.operand_bytes = std::max(demand.upload_bytes, demand.download_bytes);
  // A driver waits for the device some ten times.
  demand.serial_seconds += 2e-4;
  demand.overlaps = false;
  // NumPy and SciPy rearrange their arrays on one thread, at this many bytes a second or fewer.
  constexpr double copy_rate = 2e9;
  if (call.spares_copies) {
    demand.host_serial_seconds += (demand.upload_bytes + demand.download_bytes) / copy_rate;
  }
  return Job{
      .function = call.function,
      .sizes = {call.a.rows(), call.a.columns(),
                std::max({call.solution.columns(), call.left.columns(), call.right.columns()})},
      .with_copies = call.spares_copies,
      .flops = demand.host_flops + slow_penalty * (demand.host_slow_flops +
                                                   demand.host_serial_seconds * fastest_slow_rate),
      .demand = demand};
}

}  // namespace outboard
