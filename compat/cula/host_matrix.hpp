// An argument of a routine that runs on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace outboard::cula {

enum class Contents : std::uint8_t { needed, overwritten };

// The caller's own array where the host can reach it, and otherwise a copy without the padding.
class HostArray {
 public:
  // `position` is the argument's, for errors.
  HostArray(int position, void* address, int rows, int columns, int stride,
            std::int64_t element_bytes, Contents contents);

  // These bring the caller's array up to date.
  void store() const { store(0, rows_, 0, columns_); }
  void store(int first_row, int rows, int first_column, int columns) const;

  int stride() const { return copy_ ? rows_ : stride_; }

 protected:
  void* bytes() const { return copy_ ? copy_.get() : address_; }

 private:
  struct Release {
    void operator()(std::byte* memory) const { ::operator delete(memory); }
  };

  void copy(int rows, int columns, const void* from, int from_stride, void* to,
            int to_stride) const;

  int position_;
  std::byte* address_;
  int rows_;
  int columns_;
  int stride_;
  std::int64_t element_bytes_;
  std::unique_ptr<std::byte, Release> copy_;
};

template <typename T>
class HostMatrix : public HostArray {
 public:
  HostMatrix(int position, T* address, int rows, int columns, int stride,
             Contents contents = Contents::needed)
      : HostArray(position, address, rows, columns, stride, sizeof(T), contents) {}
  // A vector.
  HostMatrix(int position, T* address, int size, Contents contents = Contents::needed)
      : HostMatrix(position, address, size, 1, std::max(1, size), contents) {}

  T* data() const { return static_cast<T*>(bytes()); }
  T& operator()(std::int64_t row, std::int64_t column) const {
    return data()[row + column * stride()];
  }
};

}  // namespace outboard::cula
