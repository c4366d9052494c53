#include "cli/workload.hpp"

#include <algorithm>
#include <random>
#include <vector>

namespace outboard::cli {

Workload::Workload(Function function, std::int64_t order)
    : memory_(3 * order * order * element_bytes(function.precision)) {
  const Matrix all{memory_.data(), order, 3 * order, order, function.precision};
  const auto square = [&](std::int64_t index) {
    return all.block({0, order}, {index * order, (index + 1) * order});
  };
  call_ = {.routine = function.routine,
           .uplo = takes(function.routine, Argument::uplo) ? Part::lower : Part::all,
           .a = square(0),
           .b = takes(function.routine, Argument::b) ? square(1) : all.block({}, {}),
           .c = square(2)};

  with_element_type(function.precision, [&]<typename T>(T) {
    // Each column is a window on one random sequence: drawing every element would take longer than
    // the calls do. With A close to the identity, trmm and trsm neither overflow nor vanish.
    std::mt19937 engine(1);
    std::uniform_real_distribution<double> number(-1.0 / static_cast<double>(order),
                                                  1.0 / static_cast<double>(order));
    std::vector<T> sequence(4 * order);
    for (T& value : sequence) value = narrow_scalar<T>({number(engine), number(engine)});
    for (std::int64_t column = 0; column < all.columns; ++column) {
      T* start = reinterpret_cast<T*>(all.at(0, column));
      std::copy_n(sequence.begin() + column, order, start);
      if (column < order) start[column] = 1;
    }
  });
}

}  // namespace outboard::cli
