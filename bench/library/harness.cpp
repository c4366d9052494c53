#include "harness.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <thread>

namespace bench {
namespace {

bool complained = false;

}  // namespace

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

std::vector<double> interleave(int rounds, const std::vector<Action>& sides,
                               std::chrono::milliseconds pause) {
  std::vector<std::vector<double>> samples(sides.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < sides.size(); ++turn) {
      const std::size_t side = (round + turn) % sides.size();
      std::this_thread::sleep_for(pause);
      samples[side].push_back(seconds_of(sides[side]));
    }
  }
  std::vector<double> medians(sides.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median);
  return medians;
}

std::string fixed(double figure, int digits) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(digits) << figure;
  return text.str();
}

std::string mark(double figure, bool met, int digits) {
  return fixed(figure, digits) + (met ? "" : " MISSED");
}

void print_header(const std::string& title, const std::vector<std::string>& cells) {
  std::cout << '\n' << title << "\n\n";
  print_row(cells);
  print_row(std::vector<std::string>(cells.size(), "---"));
}

void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) std::cout << "| " << cell << ' ';
  std::cout << "|\n" << std::flush;
}

void complain(const std::string& problem) {
  std::cerr << "PROBLEM: " << problem << '\n';
  complained = true;
}

bool has_complained() {
  return complained;
}

}  // namespace bench
