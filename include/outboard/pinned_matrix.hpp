// A row-major matrix or image in page-locked memory, after OpenCV's CudaMem and HostMem.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

#include "outboard/control.hpp"
#include "outboard/detail/numbers.hpp"
#include "outboard/memory.hpp"
#include "outboard/views.hpp"

namespace outboard {
inline namespace v1 {

// The type of one channel, numbered as from CV_8U to CV_16F.
enum class Depth : std::uint8_t { uint8, int8, uint16, int16, int32, float32, float64, float16 };

// OpenCV's code for the type of an element: type_code(Depth::uint8, 3) is CV_8UC3.
constexpr int type_code(Depth depth, int channels = 1) {
  if (channels < 1 || channels > 512) {
    detail::refuse("type_code", {"channels is ", channels, ", but must be from 1 to 512"});
  }
  return static_cast<int>(depth) + 8 * (channels - 1);
}

struct Size {
  constexpr Size() = default;
  constexpr Size(int columns, int rows) : width(columns), height(rows) {}
  // From a cv::Size or the like.
  template <class Other, class = decltype(int{Other::width}, int{Other::height})>
  constexpr Size(const Other& other) : width(other.width), height(other.height) {}

  friend constexpr bool operator==(Size a, Size b) {
    return a.width == b.width && a.height == b.height;
  }
  friend constexpr bool operator!=(Size a, Size b) { return !(a == b); }

  int width = 0;
  int height = 0;
};

namespace detail {

template <class T>
constexpr int type_code_of() {
  if constexpr (is_complex<T>) {
    return type_code(std::is_same_v<Real<T>, float> ? Depth::float32 : Depth::float64, 2);
  } else if constexpr (is_real<T>) {
    return type_code(std::is_same_v<T, float> ? Depth::float32 : Depth::float64);
  } else if constexpr (std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::int8_t>) {
    return type_code(std::is_signed_v<T> ? Depth::int8 : Depth::uint8);
  } else if constexpr (std::is_same_v<T, std::uint16_t> || std::is_same_v<T, std::int16_t>) {
    return type_code(std::is_signed_v<T> ? Depth::int16 : Depth::uint16);
  } else {
    static_assert(std::is_same_v<T, std::int32_t>, "this type has no Depth");
    return type_code(Depth::int32);
  }
}

}  // namespace detail

// Copies share the elements, and the last of them frees the memory. New elements are not cleared.
class PinnedMatrix {
 public:
  PinnedMatrix() = default;
  explicit PinnedMatrix(MemoryKind kind) : kind_(detail::pinned_kind(name, kind)) {}
  PinnedMatrix(int rows, int columns, int type, MemoryKind kind = MemoryKind::page_locked) {
    create(rows, columns, type, kind);
  }
  PinnedMatrix(Size size, int type, MemoryKind kind = MemoryKind::page_locked)
      : PinnedMatrix(size.height, size.width, type, kind) {}
  // Copies the elements of a two-dimensional cv::Mat or the like.
  template <class Image, class = decltype(Image::dims)>
  explicit PinnedMatrix(const Image& from, MemoryKind kind = MemoryKind::page_locked)
      : PinnedMatrix(from.rows, from.cols, from.type(), kind) {
    if (!empty()) fill_from(from.data, from.step);
  }
  // Copies from any kind of memory. A complex number makes two channels.
  template <class T>
  explicit PinnedMatrix(RowMajorView<T> from, MemoryKind kind = MemoryKind::page_locked)
      : PinnedMatrix(narrowed(from.rows()), narrowed(from.columns()),
                     detail::type_code_of<std::remove_const_t<T>>(), kind) {
    if (!empty()) fill_from(from.data(), static_cast<std::size_t>(from.stride()) * sizeof(T));
  }

  PinnedMatrix(const PinnedMatrix&) = default;
  PinnedMatrix& operator=(const PinnedMatrix&) = default;
  PinnedMatrix(PinnedMatrix&& other) noexcept : type_(other.type_), kind_(other.kind_) {
    swap(other);
  }
  PinnedMatrix& operator=(PinnedMatrix&& other) noexcept {
    PinnedMatrix(std::move(other)).swap(*this);
    return *this;
  }

  // Whether the executing device can use zero-copy memory. False without a device.
  static bool can_map_host_memory() {
    try {
      return describe_device(executing_device()).can_map;
    } catch (const Error& error) {
      if (error.status() != Status::no_device) throw;
      return false;
    }
  }

  // Does nothing if the size and type are these already, even if the kind is another.
  void create(int rows, int columns, int type, MemoryKind kind) {
    detail::pinned_kind(name, kind);
    if (rows < 0 || columns < 0) {
      detail::refuse(name, {"the shape ", rows, " x ", columns, " is negative"});
    }
    type &= type_mask;
    const bool matches = !empty() && rows == rows_ && columns == columns_ && type == type_;
    if (matches && kind == kind_) return;
    const std::size_t alignment = kind == MemoryKind::zero_copy ? mapped_row_alignment() : 1;
    if (matches) return;

    release();
    type_ = type;
    kind_ = kind;
    if (rows == 0 || columns == 0) return;
    const std::size_t row_bytes = static_cast<std::size_t>(columns) * element_bytes();
    const std::size_t step = (row_bytes + alignment - 1) / alignment * alignment;
    memory_.reset(detail::allocate(name, kind, rows, static_cast<Index>(step), 1), detail::Free());
    rows_ = rows;
    columns_ = columns;
    step_ = step;
  }
  void create(int rows, int columns, int type) { create(rows, columns, type, kind_); }
  void create(Size size, int type, MemoryKind kind) { create(size.height, size.width, type, kind); }
  void create(Size size, int type) { create(size, type, kind_); }

  // Keeps the type and the kind.
  void release() noexcept {
    memory_.reset();
    rows_ = 0;
    columns_ = 0;
    step_ = 0;
  }

  void swap(PinnedMatrix& other) noexcept {
    memory_.swap(other.memory_);
    std::swap(rows_, other.rows_);
    std::swap(columns_, other.columns_);
    std::swap(step_, other.step_);
    std::swap(type_, other.type_);
    std::swap(kind_, other.kind_);
  }
  friend void swap(PinnedMatrix& a, PinnedMatrix& b) noexcept { a.swap(b); }

  [[nodiscard]] PinnedMatrix clone() const {
    PinnedMatrix result(rows_, columns_, type_, kind_);
    if (!empty()) result.fill_from(data(), step_);
    return result;
  }

  // Shares the elements. A 0 keeps the channels, or the rows; but if a row cannot be divided into
  // the new elements, the result is one column of them.
  [[nodiscard]] PinnedMatrix reshape(int channels, int rows = 0) const {
    if (channels == 0) channels = this->channels();
    PinnedMatrix result = *this;
    result.type_ = type_code(depth(), channels);
    const Index total = rows_ * row_channels();
    Index new_rows = rows;
    if (rows == 0) new_rows = row_channels() % channels == 0 ? rows_ : total / channels;
    if (empty() && new_rows == 0) return result;
    if (new_rows <= 0 || new_rows > total || total % (new_rows * channels) != 0) {
      detail::refuse("reshape",
                     {rows_, " x ", columns_, " elements of ", this->channels(),
                      " channels do not make ", new_rows, " rows of elements of ", channels});
    }
    result.rows_ = narrowed(new_rows);
    result.columns_ = narrowed(total / new_rows / channels);
    if (new_rows != rows_) {
      if (!is_continuous()) detail::refuse("reshape", {"padded rows cannot change in number"});
      result.step_ = static_cast<std::size_t>(result.columns_) * result.element_bytes();
    }
    return result;
  }

  int rows() const noexcept { return rows_; }
  int columns() const noexcept { return columns_; }
  Size size() const noexcept { return {columns_, rows_}; }
  bool empty() const noexcept { return memory_ == nullptr; }

  int type() const noexcept { return type_; }
  Depth depth() const noexcept { return static_cast<Depth>(type_ % 8); }
  int channels() const noexcept { return type_ / 8 + 1; }
  std::size_t channel_bytes() const noexcept {
    constexpr std::array<std::size_t, 8> bytes{1, 1, 2, 2, 4, 4, 8, 2};
    return bytes[static_cast<std::size_t>(depth())];
  }
  std::size_t element_bytes() const noexcept {
    return static_cast<std::size_t>(channels()) * channel_bytes();
  }

  // Bytes from one row to the next.
  std::size_t step() const noexcept { return step_; }
  std::size_t step_in_channels() const noexcept { return step_ / channel_bytes(); }
  // Whether no padding lies between the rows.
  bool is_continuous() const noexcept {
    return rows_ <= 1 || step_ == static_cast<std::size_t>(columns_) * element_bytes();
  }

  // The kind that was asked for.
  MemoryKind kind() const noexcept { return kind_; }
  // False without a device.
  bool is_page_locked() const { return detail::is_page_locked(data()); }
  long use_count() const noexcept { return memory_.use_count(); }

  void* data() noexcept { return memory_.get(); }
  const void* data() const noexcept { return memory_.get(); }

  // In these, T is the type of a channel, which is then a column of its own. A complex T takes the
  // channels in pairs.
  template <class T>
  RowMajorView<T> view() {
    return view_at<T>(data());
  }
  template <class T>
  RowMajorView<const T> view() const {
    return view_at<const T>(memory_.get());
  }
  template <class T>
  T* row_data(int row) {
    return view<T>().row(row).data();
  }
  template <class T>
  const T* row_data(int row) const {
    return view<T>().row(row).data();
  }
  // The same elements at their address on the device. It is for the zero-copy kind alone.
  template <class T>
  RowMajorView<T> device_view() {
    return view_at<T>(device_address());
  }
  template <class T>
  RowMajorView<const T> device_view() const {
    return view_at<const T>(device_address());
  }

  // A cv::Mat or the like over the same elements, which it does not keep alive.
  template <class Image>
  Image header() const {
    return Image(rows_, columns_, type_, memory_.get(), step_);
  }
  // The same for a cv::cuda::GpuMat or the like. It is for the zero-copy kind alone.
  template <class Image>
  Image device_header() const {
    return Image(rows_, columns_, type_, device_address(), step_);
  }

 private:
  static constexpr const char* name = "PinnedMatrix";
  static constexpr int type_mask = 0xFFF;

  static int narrowed(Index count) {
    if (count <= std::numeric_limits<int>::max()) return static_cast<int>(count);
    detail::refuse(name, {count, " rows or columns are more than an int can count"});
  }

  static std::size_t mapped_row_alignment() {
    const DeviceInfo device = describe_device(executing_device());
    if (!device.can_map) {
      detail::refuse(name, {device.name.c_str(), " cannot use zero-copy memory; use page_locked"});
    }
    return static_cast<std::size_t>(device.row_alignment);
  }

  Index row_channels() const noexcept { return Index{columns_} * channels(); }

  void fill_from(const void* from, std::size_t from_step) {
    detail::throw_if_failed(outboard_copy_matrix(row_channels(), rows_,
                                                 static_cast<Index>(channel_bytes()), from,
                                                 static_cast<Index>(from_step / channel_bytes()),
                                                 data(), static_cast<Index>(step_in_channels())));
  }

  void* device_address() const {
    if (kind_ != MemoryKind::zero_copy) {
      detail::refuse(name, {"only the zero_copy kind has an address on the device"});
    }
    if (empty()) return nullptr;
    void* const address = locate(data()).device_address;
    if (address == nullptr) {
      detail::refuse(name, {"the device that mapped this memory is gone"}, Status::no_device);
    }
    return address;
  }

  template <class T>
  RowMajorView<T> view_at(void* address) const {
    constexpr int wanted = detail::type_code_of<std::remove_const_t<T>>();
    constexpr int parts = wanted / 8 + 1;
    if (wanted % 8 != type_ % 8 || channels() % parts != 0) {
      detail::refuse(name, {"elements of type code ", type_, " cannot be viewed as ", wanted});
    }
    return {static_cast<T*>(address), rows_, row_channels() / parts,
            static_cast<Index>(step_ / sizeof(T))};
  }

  std::shared_ptr<void> memory_;
  int rows_ = 0;
  int columns_ = 0;
  std::size_t step_ = 0;
  int type_ = 0;
  MemoryKind kind_ = MemoryKind::page_locked;
};

}  // namespace v1
}  // namespace outboard
