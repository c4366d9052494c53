// Ridge regression as a chain of calls on resident arrays. The data go up once, the weights come
// down once, and nothing moves in between.
#include <cmath>
#include <iostream>
#include <outboard/outboard.hpp>
#include <random>
#include <vector>

int main() try {
  using namespace outboard;
  constexpr Index samples = 400;
  constexpr Index features = 50;

  HostMatrix<double> data(samples, features);
  HostVector<double> targets(samples);
  std::mt19937 generator;
  std::normal_distribution<double> normal;
  for (double& element : data) element = normal(generator);
  for (Index i = 0; i < samples; ++i) targets[i] = 3 * data(i, 0) - 2 * data(i, 7);

  ResidentMatrix<double> x(samples, features);
  ResidentVector<double> y(samples);
  x.upload_async(data);
  y.upload_async(targets);
  const ResidentVector penalty(std::vector<double>(features, 1e-6));

  // Solves (x'x + penalty) w = x'y.
  ResidentMatrix<double> gram(features, features);
  ResidentVector<double> w(features);
  syrk(Triangle::lower, 1, transposed(x), 0, gram);
  axpy(1, penalty, gram.diagonal());
  gemv(1, transposed(x), y, 0, w);
  posv(Triangle::lower, gram, w);

  const HostVector weights(w);
  double error = 0;
  for (Index j = 0; j < features; ++j) {
    error += std::abs(weights[j] - (j == 0 ? 3 : j == 7 ? -2 : 0));
  }
  std::cout << "On " << describe_device(executing_device()).name << ", the weights are off by "
            << error << "\n"
            << report();
  return error < 1e-6 ? 0 : 1;
} catch (const outboard::Error& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
