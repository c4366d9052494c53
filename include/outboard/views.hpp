// Views of vectors and matrices in any kind of memory. They own nothing, and give no access to
// elements, since the host cannot read resident ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "outboard/detail/view_of.hpp"
#include "outboard/error.hpp"

namespace outboard {
inline namespace v1 {

namespace detail {

inline void check_part(const char* function, const char* things, Index first, Index count,
                       Index total) {
  if (first >= 0 && count >= 0 && first <= total && count <= total - first) return;
  refuse(function, {"cannot take ", count, " from index ", first, " of ", total, " ", things});
}

// `line` is the length of a column, or of a row if those are contiguous.
inline void check_layout(const char* type, const void* data, Index rows, Index columns, Index line,
                         Index stride) {
  if (rows < 0 || columns < 0) refuse(type, {"the shape ", rows, " x ", columns, " is negative"});
  if (stride < line) refuse(type, {"stride is ", stride, ", but must be at least ", line});
  if (data == nullptr && rows > 0 && columns > 0) {
    refuse(type, {"data is null, but the shape is ", rows, " x ", columns});
  }
}

template <class T>
T* matrix_data(const char* type, VectorView<T> elements, Index rows, Index columns) {
  if (!elements.is_contiguous()) refuse(type, {"the elements must be contiguous"});
  Index size = 0;
  if (__builtin_mul_overflow(rows, columns, &size) || size != elements.size()) {
    refuse(type, {elements.size(), " elements do not make a matrix of ", rows, " x ", columns});
  }
  return elements.data();
}

}  // namespace detail

// Element i is at data[i * increment], also when the increment is negative.
template <class T>
class VectorView {
 public:
  using value_type = std::remove_const_t<T>;

  VectorView() = default;
  VectorView(T* data, Index size, Index increment = 1)
      : data_(data), size_(size), increment_(size > 1 ? increment : 1) {
    if (size < 0) detail::refuse("VectorView", {"the size ", size, " is negative"});
    if (increment == 0) detail::refuse("VectorView", {"the increment must not be 0"});
    if (data == nullptr && size > 0) {
      detail::refuse("VectorView", {"data is null, but the size is ", size});
    }
  }
  template <class Source, detail::IfViewable<Source, VectorView> = 0>
  VectorView(Source&& source) {
    const auto view = detail::view_of(std::forward<Source>(source));
    data_ = view.data();
    size_ = view.size();
    increment_ = view.increment();
  }

  T* data() const noexcept { return data_; }
  Index size() const noexcept { return size_; }
  Index increment() const noexcept { return increment_; }
  bool empty() const noexcept { return size_ == 0; }
  bool is_contiguous() const noexcept { return increment_ == 1; }

  VectorView segment(Index first, Index size) const {
    detail::check_part("segment", "elements", first, size, size_);
    return {size == 0 ? data_ : data_ + first * increment_, size, increment_};
  }
  VectorView reversed() const {
    return {empty() ? data_ : data_ + (size_ - 1) * increment_, size_, -increment_};
  }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  Index increment_ = 1;
};

// Column-major: element (i, j) is at data[i + j * stride].
template <class T>
class MatrixView {
 public:
  using value_type = std::remove_const_t<T>;

  MatrixView() = default;
  MatrixView(T* data, Index rows, Index columns) : MatrixView(data, rows, columns, rows) {}
  MatrixView(T* data, Index rows, Index columns, Index stride)
      : data_(data), rows_(rows), columns_(columns), stride_(std::max<Index>(stride, 1)) {
    detail::check_layout("MatrixView", data, rows, columns, rows, stride);
  }
  template <class Elements, class = detail::VectorElement<Elements>>
  MatrixView(Elements&& elements, Index rows, Index columns)
      : MatrixView(
            detail::matrix_data<T>("MatrixView", std::forward<Elements>(elements), rows, columns),
            rows, columns) {}
  template <class Source, detail::IfViewable<Source, MatrixView> = 0>
  MatrixView(Source&& source) {
    const auto view = detail::view_of(std::forward<Source>(source));
    data_ = view.data();
    rows_ = view.rows();
    columns_ = view.columns();
    stride_ = view.stride();
  }

  T* data() const noexcept { return data_; }
  Index rows() const noexcept { return rows_; }
  Index columns() const noexcept { return columns_; }
  Index stride() const noexcept { return stride_; }
  bool empty() const noexcept { return rows_ == 0 || columns_ == 0; }

  MatrixView block(Index first_row, Index first_column, Index rows, Index columns) const {
    detail::check_part("block", "rows", first_row, rows, rows_);
    detail::check_part("block", "columns", first_column, columns, columns_);
    if (rows == 0 || columns == 0) return {data_, rows, columns, stride_};
    return {data_ + first_row + first_column * stride_, rows, columns, stride_};
  }
  VectorView<T> row(Index index) const {
    detail::check_part("row", "rows", index, 1, rows_);
    return {empty() ? data_ : data_ + index, columns_, stride_};
  }
  VectorView<T> column(Index index) const {
    detail::check_part("column", "columns", index, 1, columns_);
    return {empty() ? data_ : data_ + index * stride_, rows_};
  }
  VectorView<T> diagonal() const { return {data_, std::min(rows_, columns_), stride_ + 1}; }

 private:
  T* data_ = nullptr;
  Index rows_ = 0;
  Index columns_ = 0;
  Index stride_ = 1;  // BLAS wants at least 1, even without rows
};

// Element (i, j) is at data[i * stride + j]. It is a type of its own so that a routine either takes
// it for the matrix that it is, or does not compile.
template <class T>
class RowMajorView {
 public:
  using value_type = std::remove_const_t<T>;

  RowMajorView() = default;
  RowMajorView(T* data, Index rows, Index columns) : RowMajorView(data, rows, columns, columns) {}
  RowMajorView(T* data, Index rows, Index columns, Index stride) {
    detail::check_layout("RowMajorView", data, rows, columns, columns, stride);
    transpose_ = {data, columns, rows, stride};
  }
  template <class Elements, class = detail::VectorElement<Elements>>
  RowMajorView(Elements&& elements, Index rows, Index columns)
      : RowMajorView(
            detail::matrix_data<T>("RowMajorView", std::forward<Elements>(elements), rows, columns),
            rows, columns) {}
  template <class Source, detail::IfViewable<Source, RowMajorView> = 0>
  RowMajorView(Source&& source)
      : RowMajorView(source.data(), source.rows(), source.columns(), source.stride()) {}

  T* data() const noexcept { return transpose_.data(); }
  Index rows() const noexcept { return transpose_.columns(); }
  Index columns() const noexcept { return transpose_.rows(); }
  Index stride() const noexcept { return transpose_.stride(); }
  bool empty() const noexcept { return transpose_.empty(); }

  RowMajorView block(Index first_row, Index first_column, Index rows, Index columns) const {
    detail::check_part("block", "rows", first_row, rows, this->rows());
    detail::check_part("block", "columns", first_column, columns, this->columns());
    return {transpose_.block(first_column, first_row, columns, rows).data(), rows, columns,
            stride()};
  }
  VectorView<T> row(Index index) const {
    detail::check_part("row", "rows", index, 1, rows());
    return transpose_.column(index);
  }
  VectorView<T> column(Index index) const {
    detail::check_part("column", "columns", index, 1, columns());
    return transpose_.row(index);
  }
  VectorView<T> diagonal() const { return transpose_.diagonal(); }

 private:
  MatrixView<T> transpose_;
};

template <class Source>
VectorView(Source&&) -> VectorView<detail::VectorElement<Source>>;
template <class Source>
MatrixView(Source&&) -> MatrixView<detail::Element<Source>>;
template <class Elements>
MatrixView(Elements&&, Index, Index) -> MatrixView<detail::VectorElement<Elements>>;
template <class Elements>
RowMajorView(Elements&&, Index, Index) -> RowMajorView<detail::VectorElement<Elements>>;

}  // namespace v1
}  // namespace outboard
