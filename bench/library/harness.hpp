// Timing, tables, and the problems that make a run's figures unfit to rely on.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace bench {

using Action = std::function<void()>;

template <typename Body>
double seconds_of(const Body& body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> samples);

// Each side's median seconds. They take turns to go first, so that drift affects them alike.
std::vector<double> interleave(int rounds, const std::vector<Action>& sides,
                               std::chrono::milliseconds pause = {});

std::string fixed(double figure, int digits);
std::string mark(double figure, bool met, int digits = 2);
void print_header(const std::string& title, const std::vector<std::string>& cells);
void print_row(const std::vector<std::string>& cells);

void complain(const std::string& problem);
bool has_complained();

template <typename T>
using Owned = std::unique_ptr<T, std::function<void(T*)>>;

// A destructor cannot throw, so a release that fails is complained of.
template <typename T, typename Release>
Owned<T> own(T* resource, Release release) {
  return {resource, [release](T* released) {
            try {
              release(released);
            } catch (const std::exception& error) {
              complain(error.what());
            }
          }};
}

}  // namespace bench
