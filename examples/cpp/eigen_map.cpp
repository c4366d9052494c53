// Eigen and Outboard work on the same memory, without a copy, whichever of them owns it.
#include <Eigen/Core>
#include <iostream>
#include <outboard/outboard.hpp>

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowMajorMap = Eigen::Map<RowMajorMatrix, Eigen::Unaligned, Eigen::OuterStride<>>;

int main() try {
  using namespace outboard;

  // A PinnedMatrix is row-major, and its rows may be padded.
  PinnedMatrix a(60, 40, type_code(Depth::float64));
  const RowMajorView rows = a.view<double>();
  RowMajorMap a_map(rows.data(), rows.rows(), rows.columns(), Eigen::OuterStride<>(rows.stride()));
  a_map.setRandom();

  // Eigen's own matrix, locked for as long as the pin lives.
  Eigen::MatrixXd b = Eigen::MatrixXd::Random(40, 30);
  const MatrixView b_view(b.data(), b.rows(), b.cols());
  const ScopedPin pin(b_view);

  // A HostMatrix is column-major, as Eigen's are by default.
  HostMatrix<double> c(60, 30);
  const Eigen::Map<Eigen::MatrixXd> c_map(c.data(), c.rows(), c.columns());

  gemm(1, rows, b_view, 0, c);

  const double error = (c_map - a_map.lazyProduct(b)).norm();
  std::cout << (a.is_page_locked() ? "Page-locked" : "Ordinary") << " memory; off by " << error
            << "\n";
  return error < 1e-11 ? 0 : 1;
} catch (const outboard::Error& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
