#include "lapack/exchange.hpp"

#include <algorithm>
#include <cmath>

#include "engine/lost_input.hpp"
#include "memory/copy.hpp"
#include "plan/tiling.hpp"

namespace outboard::lapack {
namespace {

// A result up to this size waits on the host, where no fault of the device can leave it half
// written.
constexpr std::int64_t small_result_bytes = std::int64_t{1} << 20;

Matrix shaped(std::int64_t rows, std::int64_t columns, Precision precision) {
  Matrix matrix{nullptr, rows, columns, rows, precision};
  matrix.stride = device_stride(matrix);
  return matrix;
}

bool is_plain(const Operand& operand, Precision precision) {
  return !operand.transposed && !(operand.conjugated && is_complex(precision)) &&
         operand.stored.precision == precision;
}

std::vector<std::byte> as_elements(const Numbers& numbers, Precision precision) {
  std::vector<std::byte> bytes(numbers.size() * element_bytes(precision));
  with_element_type(precision, [&]<typename T>(T) {
    std::transform(numbers.begin(), numbers.end(), reinterpret_cast<T*>(bytes.data()),
                   [](std::complex<double> number) {
                     const T element = narrow_scalar<T>(number);
                     if (std::isfinite(std::abs(element))) return element;
                     throw Declined(Reason::extreme_scale);
                   });
  });
  return bytes;
}

}  // namespace

Matrix Exchange::matrix(std::int64_t rows, std::int64_t columns, Precision precision) {
  Matrix made = shaped(rows, columns, precision);
  made.data = arena_.take(made.stride_bytes() * columns);
  return made;
}

Matrix Exchange::zeros(std::int64_t rows, std::int64_t columns) {
  const Matrix made = matrix(rows, columns);
  solver_.fill(made, Region::all, 0);
  return made;
}

Matrix Exchange::identity(std::int64_t order) {
  const Matrix made = zeros(order, order);
  solver_.fill(diagonal_of(made), Region::all, 1);
  return made;
}

Matrix Exchange::duplicate(const Matrix& original) {
  const Matrix made = matrix(original.rows, original.columns);
  solver_.copy(made, original, {});
  return made;
}

Matrix Exchange::fetch(const Operand& operand) {
  const Matrix made = matrix(operand.rows(), operand.columns());
  fetch(made, operand);
  return made;
}

void Exchange::fetch(const Matrix& to, const Operand& operand) {
  // An upload does not queue behind the solver's operations.
  if (!operand.stored.resident) solver_.wait();
  if (operand.stored.resident) {
    solver_.copy(to, operand.stored, {operand.transposed, operand.conjugated});
  } else if (is_plain(operand, to.precision)) {
    mover_.upload(to, operand.stored, operand.stored_part);
  } else {
    Matrix landing = shaped(operand.stored.rows, operand.stored.columns, operand.stored.precision);
    landing.data = arena_.borrow(landing.stride_bytes() * landing.columns);
    mover_.upload(landing, operand.stored, operand.stored_part);
    solver_.copy(to, landing, {operand.transposed, operand.conjugated});
  }
  if (operand.part() == Part::all) return;
  solver_.fill(to, operand.part() == Part::lower ? Region::above : Region::below, 0);
}

double Exchange::survey(const Matrix& matrix, Reason reason) {
  const double largest = solver_.largest(matrix);
  if (!std::isfinite(largest)) throw Declined(reason);
  return largest;
}

Numbers Exchange::read(const Matrix& from) {
  std::vector<std::byte> bytes(from.bytes());
  solver_.read(bytes.data(), from);
  return with_element_type(from.precision, [&]<typename T>(T) {
    const T* elements = reinterpret_cast<const T*>(bytes.data());
    return Numbers(elements, elements + from.rows * from.columns);
  });
}

void Exchange::write(const Matrix& to, const Numbers& numbers) {
  solver_.write(to, as_elements(numbers, to.precision).data());
}

void Exchange::give(const Operand& to, const Matrix& from) {
  if (!to || to.stored.empty()) return;
  Matrix ready = from;
  if (!is_plain(to, from.precision)) {
    ready = matrix(to.stored.rows, to.stored.columns, to.stored.precision);
    solver_.copy(ready, from, {to.transposed, to.conjugated});
  }
  survey(ready, Reason::extreme_scale);
  if (to.stored.resident || ready.bytes() > small_result_bytes) {
    (to.stored.resident ? resident_results_ : large_results_)
        .push_back({to.stored, to.stored_part, ready});
    return;
  }
  std::vector<std::byte> bytes(ready.bytes());
  solver_.read(bytes.data(), ready);
  hold(to, std::move(bytes));
}

void Exchange::give(const Operand& to, const Numbers& numbers) {
  if (!to || to.stored.empty()) return;
  if (!to.stored.resident) return hold(to, as_elements(numbers, to.stored.precision));
  const Matrix ready = matrix(to.stored.rows, to.stored.columns, to.stored.precision);
  write(ready, numbers);
  resident_results_.push_back({to.stored, to.stored_part, ready});
}

void Exchange::hold(const Operand& to, std::vector<std::byte> bytes) {
  if (bytes.empty()) return;
  mover_.note_download(std::ssize(bytes));
  host_writes_.emplace_back([to, held = std::move(bytes)]() mutable {
    const Matrix& host = to.stored;
    copy_matrix(host, {held.data(), host.rows, host.columns, host.rows, host.precision},
                to.stored_part);
  });
}

void Exchange::give(const Integers& to, std::vector<std::int64_t> numbers) {
  if (!to) return;
  host_writes_.emplace_back([to, held = std::move(numbers)] {
    for (std::int64_t index = 0; index < std::ssize(held); ++index) to.set(index, held[index]);
  });
}

void Exchange::commit(const LapackCall& call) {
  const auto spares_inputs = [&](const Result& result) {
    return !may_overlap(result.operand, call.a.stored) &&
           !may_overlap(result.operand, call.b.stored);
  };
  std::stable_partition(large_results_.begin(), large_results_.end(), spares_inputs);
  bool inputs_lost = false;
  bool others_written = false;
  try {
    for (const Result& result : large_results_) {
      mover_.download(result.operand, result.device, result.part,
                      spares_inputs(result) ? others_written : inputs_lost);
    }
  } catch (const std::exception& error) {
    // A resident operand is lost with the device, and the library has a status to say so.
    if (inputs_lost && resident_results_.empty() && !call.a.stored.resident)
      stop_with_lost_input(call.function, error.what());
    throw;
  }
  for (const Result& result : resident_results_) {
    if (result.part != Part::all)
      solver_.copy(diagonal_of(result.operand), diagonal_of(result.device), {});
    const Region off_diagonal = result.part == Part::lower ? Region::below : Region::above;
    solver_.copy(result.operand, result.device,
                 {.region = result.part == Part::all ? Region::all : off_diagonal});
  }
  solver_.wait();
  for (const auto& write_on_host : host_writes_) write_on_host();
}

}  // namespace outboard::lapack
