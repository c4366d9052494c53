#include "host_matrix.hpp"

#include <new>

#include "status.hpp"

namespace outboard::cula {

HostArray::HostArray(int position, void* address, int rows, int columns, int stride,
                     std::int64_t element_bytes, Contents contents)
    : position_(position),
      address_(static_cast<std::byte*>(address)),
      rows_(rows),
      columns_(columns),
      stride_(stride),
      element_bytes_(element_bytes) {
  if (rows == 0 || columns == 0) return;
  outboard_location location{};
  check(outboard_locate(address, &location));
  if (location.kind != OUTBOARD_RESIDENT) return;
  std::size_t size = 0;
  if (__builtin_mul_overflow(std::int64_t{rows} * columns, element_bytes, &size)) {
    throw std::bad_alloc();
  }
  copy_.reset(static_cast<std::byte*>(::operator new(size)));
  if (contents == Contents::needed) copy(rows, columns, address, stride, copy_.get(), rows);
}

void HostArray::store(int first_row, int rows, int first_column, int columns) const {
  if (!copy_ || rows == 0) return;
  const auto offset = [&](std::int64_t stride) {
    return (first_row + first_column * stride) * element_bytes_;
  };
  copy(rows, columns, copy_.get() + offset(rows_), rows_, address_ + offset(stride_), stride_);
}

void HostArray::copy(int rows, int columns, const void* from, int from_stride, void* to,
                     int to_stride) const {
  const outboard_status status =
      outboard_copy_matrix(rows, columns, element_bytes_, from, from_stride, to, to_stride);
  if (status == OUTBOARD_BAD_ARGUMENT) {
    throw Failure(culaArgumentError, outboard_error_message(), position_);
  }
  check(status);
}

}  // namespace outboard::cula
