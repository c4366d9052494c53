#include "row_major.hpp"

#include <algorithm>
#include <cstring>

namespace outboard::mkl_ao {

// In bands of rows, whose current lines fit the cache.
template <typename Visit>
void ColumnMajorCopy::each_element(Visit visit) const {
  constexpr std::int64_t band = 32;
  with_element_type(copy_.precision, [&]<typename T>(T) {
    T* by_rows = reinterpret_cast<T*>(original_.data);
    T* by_columns = reinterpret_cast<T*>(copy_.data);
    for (std::int64_t top = 0; top < copy_.rows; top += band) {
      const std::int64_t bottom = std::min(top + band, copy_.rows);
      for (std::int64_t column = 0; column < copy_.columns; ++column) {
        for (std::int64_t row = top; row < bottom; ++row) {
          visit(by_rows + row * original_.stride + column, by_columns + column * copy_.stride + row,
                sizeof(T));
        }
      }
    }
  });
}

ColumnMajorCopy::ColumnMajorCopy(const Matrix& original)
    : original_(original),
      memory_(new std::byte[original.bytes()]),
      copy_{memory_.get(), original.rows, original.columns, original.rows, original.precision} {
  each_element([](void* own, void* copy, std::size_t bytes) { std::memcpy(copy, own, bytes); });
}

void ColumnMajorCopy::write_back() const {
  each_element([](void* own, void* copy, std::size_t bytes) {
    if (std::memcmp(own, copy, bytes) != 0) std::memcpy(own, copy, bytes);
  });
}

}  // namespace outboard::mkl_ao
