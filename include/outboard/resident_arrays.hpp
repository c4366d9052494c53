// Vectors and column-major matrices that own memory on the executing device. New elements are not
// cleared.
#pragma once

#include "outboard/copy.hpp"
#include "outboard/detail/owners.hpp"

namespace outboard {
inline namespace v1 {

namespace detail {

template <class T, template <class> class View, class Owned>
class Resident : public Owned {
 public:
  void upload(View<const T> from) {
    transfer(Checks("upload"), outboard_copy_matrix, from, this->view());
  }
  void download(View<T> to) const {
    transfer(Checks("download"), outboard_copy_matrix, this->view(), to);
  }
  // These are as copy_async: wait() before touching the host's side.
  void upload_async(View<const T> from) {
    transfer(Checks("upload_async"), outboard_copy_matrix_async, from, this->view());
  }
  void download_async(View<T> to) const {
    transfer(Checks("download_async"), outboard_copy_matrix_async, this->view(), to);
  }

 protected:
  using Owned::Owned;
};

}  // namespace detail

template <class T>
class ResidentVector : public detail::Resident<T, VectorView, detail::OwnedVector<T>> {
 public:
  ResidentVector() = default;
  explicit ResidentVector(Index size)
      : ResidentVector::Resident("ResidentVector", MemoryKind::resident, size) {}
  explicit ResidentVector(VectorView<const T> from) : ResidentVector(from.size()) {
    this->upload(from);
  }
};

template <class T>
class ResidentMatrix : public detail::Resident<T, MatrixView, detail::OwnedMatrix<T>> {
 public:
  ResidentMatrix() = default;
  ResidentMatrix(Index rows, Index columns)
      : ResidentMatrix::Resident("ResidentMatrix", MemoryKind::resident, rows, columns) {}
  explicit ResidentMatrix(MatrixView<const T> from) : ResidentMatrix(from.rows(), from.columns()) {
    this->upload(from);
  }
};

template <class Source>
ResidentVector(Source&&) -> ResidentVector<detail::Value<Source>>;
template <class Source>
ResidentMatrix(Source&&) -> ResidentMatrix<detail::Value<Source>>;

}  // namespace v1
}  // namespace outboard
