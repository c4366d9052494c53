// Vectors and column-major matrices that own page-locked memory. New elements are not cleared.
#pragma once

#include "outboard/copy.hpp"
#include "outboard/detail/owners.hpp"

namespace outboard {
inline namespace v1 {

template <class T>
class HostVector : public detail::OwnedVector<T> {
 public:
  HostVector() = default;
  explicit HostVector(Index size, MemoryKind kind = MemoryKind::page_locked)
      : detail::OwnedVector<T>("HostVector", detail::pinned_kind("HostVector", kind), size) {}
  // Copies from any kind of memory.
  explicit HostVector(VectorView<const T> from, MemoryKind kind = MemoryKind::page_locked)
      : HostVector(from.size(), kind) {
    detail::transfer(detail::Checks("HostVector"), outboard_copy_matrix, from, this->view());
  }

  // False without a device.
  bool is_page_locked() const { return detail::is_page_locked(this->data()); }

  T& operator[](Index index) noexcept { return this->data()[index]; }
  const T& operator[](Index index) const noexcept { return this->data()[index]; }
  T* begin() noexcept { return this->data(); }
  const T* begin() const noexcept { return this->data(); }
  T* end() noexcept { return begin() + this->size(); }
  const T* end() const noexcept { return begin() + this->size(); }
};

template <class T>
class HostMatrix : public detail::OwnedMatrix<T> {
 public:
  HostMatrix() = default;
  HostMatrix(Index rows, Index columns, MemoryKind kind = MemoryKind::page_locked)
      : detail::OwnedMatrix<T>("HostMatrix", detail::pinned_kind("HostMatrix", kind), rows,
                               columns) {}
  // Copies from any kind of memory.
  explicit HostMatrix(MatrixView<const T> from, MemoryKind kind = MemoryKind::page_locked)
      : HostMatrix(from.rows(), from.columns(), kind) {
    detail::transfer(detail::Checks("HostMatrix"), outboard_copy_matrix, from, this->view());
  }

  // False without a device.
  bool is_page_locked() const { return detail::is_page_locked(this->data()); }

  T& operator()(Index row, Index column) noexcept {
    return this->data()[row + column * this->rows()];
  }
  const T& operator()(Index row, Index column) const noexcept {
    return this->data()[row + column * this->rows()];
  }
  // All of the elements, column after column.
  T* begin() noexcept { return this->data(); }
  const T* begin() const noexcept { return this->data(); }
  T* end() noexcept { return begin() + this->rows() * this->columns(); }
  const T* end() const noexcept { return begin() + this->rows() * this->columns(); }
};

template <class Source>
HostVector(Source&&, MemoryKind = {}) -> HostVector<detail::Value<Source>>;
template <class Source>
HostMatrix(Source&&, MemoryKind = {}) -> HostMatrix<detail::Value<Source>>;

}  // namespace v1
}  // namespace outboard
