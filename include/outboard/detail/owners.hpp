// What the owning types have in common, wherever their memory is.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "outboard/memory.hpp"
#include "outboard/views.hpp"

namespace outboard {
inline namespace v1 {

namespace detail {

// Holds a view of all of an allocation. Moving leaves it empty.
template <class T, template <class> class View>
class Storage : public Owner {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && alignof(T) <= 256,
                "elements are copied as bytes, into memory that is aligned to 256 of them");

 public:
  using value_type = T;

  Storage() = default;
  Storage(Storage&& other) noexcept
      : memory_(std::move(other.memory_)), view_(std::exchange(other.view_, {})) {}
  Storage& operator=(Storage&& other) noexcept {
    memory_ = std::move(other.memory_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  View<T> view() & noexcept { return view_; }
  View<const T> view() const& noexcept { return view_; }
  T* data() noexcept { return view_.data(); }
  const T* data() const noexcept { return view_.data(); }
  bool empty() const noexcept { return view_.empty(); }

 protected:
  template <class... Sizes>
  explicit Storage(void* memory, Sizes... sizes)
      : memory_(memory), view_(static_cast<T*>(memory), sizes...) {}

 private:
  std::unique_ptr<void, Free> memory_;
  View<T> view_;
};

template <class T>
class OwnedVector : public Storage<T, VectorView> {
 public:
  OwnedVector() = default;

  Index size() const noexcept { return this->view().size(); }

  VectorView<T> segment(Index first, Index size) { return this->view().segment(first, size); }
  VectorView<const T> segment(Index first, Index size) const {
    return this->view().segment(first, size);
  }
  VectorView<T> reversed() { return this->view().reversed(); }
  VectorView<const T> reversed() const { return this->view().reversed(); }

 protected:
  OwnedVector(const char* type, MemoryKind kind, Index size)
      : Storage<T, VectorView>(allocate(type, kind, size, 1, sizeof(T)), size) {}
};

template <class T>
class OwnedMatrix : public Storage<T, MatrixView> {
 public:
  OwnedMatrix() = default;

  Index rows() const noexcept { return this->view().rows(); }
  Index columns() const noexcept { return this->view().columns(); }
  Index stride() const noexcept { return this->view().stride(); }

  MatrixView<T> block(Index first_row, Index first_column, Index rows, Index columns) {
    return this->view().block(first_row, first_column, rows, columns);
  }
  MatrixView<const T> block(Index first_row, Index first_column, Index rows, Index columns) const {
    return this->view().block(first_row, first_column, rows, columns);
  }
  VectorView<T> row(Index index) { return this->view().row(index); }
  VectorView<const T> row(Index index) const { return this->view().row(index); }
  VectorView<T> column(Index index) { return this->view().column(index); }
  VectorView<const T> column(Index index) const { return this->view().column(index); }
  VectorView<T> diagonal() { return this->view().diagonal(); }
  VectorView<const T> diagonal() const { return this->view().diagonal(); }

 protected:
  OwnedMatrix(const char* type, MemoryKind kind, Index rows, Index columns)
      : Storage<T, MatrixView>(allocate(type, kind, rows, columns, sizeof(T)), rows, columns) {}
};

}  // namespace detail

}  // namespace v1
}  // namespace outboard
