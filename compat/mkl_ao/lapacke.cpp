#include "lapacke.hpp"

#include <cmath>
#include <cstring>
#include <list>

#include "call/inspection.hpp"
#include "call/lapack_arguments.hpp"
#include "call/parameters.hpp"
#include "host/workspaces.hpp"
#include "preload/binding.hpp"
#include "row_major.hpp"
#include "system/shield.hpp"
#include "variables.hpp"

namespace outboard::mkl_ao {
namespace {

constexpr std::int64_t work_memory_error = -1010;
constexpr std::int64_t transpose_memory_error = -1011;

// LAPACKE counts from 1, and has the layout first.
struct BadArgument {
  int position;  // in the Fortran form, from 0

  std::int64_t info() const { return -(position + 2); }
};

bool has_nan(const Operand& operand, Diagonal diagonal) {
  const Matrix& matrix = operand.stored;
  return !matrix.empty() && with_element_type(matrix.precision, [&]<typename T>(T) {
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      const Range rows = matrix.rows_in(operand.stored_part, column);
      const T* values = reinterpret_cast<const T*>(matrix.at(0, column));
      for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        const bool nan = std::isnan(std::real(values[row])) || std::isnan(std::imag(values[row]));
        if (nan && (row != column || diagonal == Diagonal::stored)) return true;
      }
    }
    return false;
  });
}

class LapackeCall {
 public:
  LapackeCall(Function function, void* routine, std::span<const void* const> given)
      : routine_(routine),
        // The interposer will take this library for the caller.
        width_(preload::bind(preload::Naming::fortran, function, routine).library->width),
        parameters_(parameters_of(function)),
        raw_{function} {
    if (parameters_.back().argument == Argument::result)
      parameters_ = parameters_.first(parameters_.size() - 1);
    for (std::size_t index = 0; index < parameters_.size(); ++index)
      raw_.arguments[parameters_[index].position] = given[index];
    if (given.size() > parameters_.size()) superb_ = const_cast<void*>(given.back());
    if (const int position = position_of(function.routine, Argument::info); position >= 0)
      raw_.arguments[position] = &info_;
  }

  // A matrix is an array whose next argument is its leading dimension. The decoder tells its shape,
  // once that dimension is too large to be at fault.
  void copy_row_major_matrices() {
    static constexpr std::int64_t ample_stride = INT32_MAX;
    const RawCall given = raw_;
    for (const Parameter& parameter : parameters_) {
      if (is_stride(parameter)) raw_.arguments[parameter.position] = &ample_stride;
    }
    Inspection inspection;
    decode(inspection);
    for (const Parameter& parameter : parameters_) {
      if (!is_stride(parameter)) continue;
      const int position = parameter.position - 1;
      Matrix original = inspection.arrays[position];
      if (original.empty()) continue;
      original.stride = read_size(given.arguments[parameter.position], width_);
      if (original.stride < original.columns) throw BadArgument{parameter.position};
      const Copy& copy = copies_.emplace_back(ColumnMajorCopy(original), (&parameter - 1)->written);
      raw_.arguments[position] = copy.first.view().data;
      raw_.arguments[parameter.position] = &copy.first.view().stride;
    }
  }

  LapackeResult run() {
    Inspection inspection;
    const LapackCall call = decode(inspection);
    if (variables().checks_nan) reject_nan(call);
    const Workspaces workspaces(raw_, call, routine_, width_);
    if (call.method() == Method::norm) {
      return {0, is_single(call.precision()) ? call_raw<float>(routine_, raw_)
                                             : call_raw<double>(routine_, raw_)};
    }
    call_raw<void>(routine_, raw_);
    for (const auto& [copy, written] : copies_) {
      if (written) copy.write_back();
    }
    if (superb_ != nullptr) copy_superdiagonal(call);
    const std::int64_t info = read_size(&info_, width_);
    return {info < 0 ? info - 1 : info};
  }

 private:
  using Copy = std::pair<ColumnMajorCopy, bool>;  // and whether the routine writes it

  static bool is_stride(const Parameter& parameter) { return parameter.name.starts_with("ld"); }

  // Nothing invalid reaches LAPACK, whose xerbla may stop the program.
  LapackCall decode(Inspection& inspection) {
    RawCall inspected = raw_;
    inspected.inspection = &inspection;
    const std::optional<LapackCall> call = decode_lapack(inspected, width_, norm_.data());
    if (!call) throw BadArgument{inspection.culprit};
    for (const Parameter& parameter : parameters_) {
      const int position = parameter.position;
      if (raw_.arguments[position] == nullptr && !inspection.arrays[position].empty())
        throw BadArgument{position};
    }
    return *call;
  }

  void reject_nan(const LapackCall& call) const {
    const Shield shield;
    const Routine routine = raw_.function.routine;
    if (has_nan(call.a, call.diagonal)) throw BadArgument{position_of(routine, Argument::a)};
    if (has_nan(call.b, Diagonal::stored)) throw BadArgument{position_of(routine, Argument::b)};
  }

  // gesvd leaves what has not converged in its workspace.
  void copy_superdiagonal(const LapackCall& call) const {
    if (call.shorter_side() < 2) return;
    const bool complex = is_complex(call.precision());
    const std::int64_t bytes = element_bytes(real_part(call.precision()));
    const auto* workspace = static_cast<const std::byte*>(raw_.arguments[position_of(
        raw_.function.routine, complex ? Argument::rwork : Argument::work)]);
    std::memcpy(superb_, workspace + (complex ? 0 : bytes), (call.shorter_side() - 1) * bytes);
  }

  void* routine_;
  IntegerWidth width_;
  std::span<const Parameter> parameters_;
  RawCall raw_;
  void* superb_ = nullptr;
  std::int64_t info_ = 0;
  std::array<std::byte, sizeof(double)> norm_{};
  std::list<Copy> copies_;  // the arguments point into them
};

LapackeResult failed_with(std::int64_t info) {
  return {info, static_cast<double>(info)};
}

}  // namespace

LapackeResult call_lapacke(std::size_t index, void (*routine)(), int layout,
                           std::initializer_list<const void*> given) {
  if (layout != cblas_row_major && layout != cblas_column_major) return failed_with(-1);
  std::int64_t without_memory = transpose_memory_error;
  try {
    LapackeCall call(Function::at(index), reinterpret_cast<void*>(routine), given);
    if (layout == cblas_row_major) call.copy_row_major_matrices();
    without_memory = work_memory_error;
    return call.run();
  } catch (const BadArgument& bad) {
    return failed_with(bad.info());
  } catch (const std::bad_alloc&) {
    return failed_with(without_memory);
  }
}

}  // namespace outboard::mkl_ao
