#include "ours.hpp"

#include <stdexcept>

namespace bench {
namespace {

std::string report_in(outboard_report_format format) {
  std::size_t needed = 0;
  check(outboard_report(format, nullptr, 0, &needed));
  std::string text(needed, '\0');
  check(outboard_report(format, text.data(), text.size(), nullptr));
  text.pop_back();
  return text;
}

std::int64_t reported(const std::string& routine, const std::string& field) {
  const std::string report = report_in(OUTBOARD_REPORT_JSON);
  const std::size_t row = report.find('"' + routine + '"');
  if (row == std::string::npos) return 0;
  const std::size_t colon = report.find(':', report.find('"' + field + '"', row));
  return std::stoll(report.substr(colon + 1));
}

}  // namespace

void check(outboard_status status) {
  if (status != OUTBOARD_SUCCESS) throw std::runtime_error(outboard_error_message());
}

Owned<double> allocate(outboard_memory_kind kind, std::size_t count) {
  void* address = nullptr;
  check(outboard_allocate(kind, count * sizeof(double), &address));
  auto memory =
      own(static_cast<double*>(address), [](double* data) { check(outboard_free(data)); });
  outboard_location location{};
  check(outboard_locate(address, &location));
  if (location.kind == kind) return memory;
  throw std::runtime_error("memory of kind " + std::to_string(location.kind) +
                           " was given in place of kind " + std::to_string(kind));
}

void copy_values(std::int64_t count, const double* from, double* to) {
  check(outboard_copy_matrix(count, 1, sizeof(double), from, count, to, count));
}

void expect_offloaded(const std::string& routine, const Action& body) {
  const std::int64_t calls_before = reported(routine, "calls");
  const std::int64_t offloaded_before = reported(routine, "offloaded");
  body();
  const std::int64_t calls = reported(routine, "calls") - calls_before;
  const std::int64_t offloaded = reported(routine, "offloaded") - offloaded_before;
  if (calls > 0 && offloaded == calls) return;
  complain(std::to_string(offloaded) + " of " + std::to_string(calls) + " calls of " + routine +
           " were offloaded\n" + report_in(OUTBOARD_REPORT_TABLE));
}

}  // namespace bench
