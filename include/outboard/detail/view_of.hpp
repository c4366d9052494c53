// Which types can be viewed, and as what.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

namespace outboard {
inline namespace v1 {

using Index = std::int64_t;

template <class T>
class VectorView;
template <class T>
class MatrixView;
template <class T>
class RowMajorView;

namespace detail {

// The base of the types that own their elements and have a view().
struct Owner {};

// The containers are listed, since having data() and size() does not make a type contiguous: a row
// of an Eigen matrix has both. A temporary gives a view of constants.
template <class T, class Allocator>
VectorView<T> view_of(std::vector<T, Allocator>& elements) {
  return {elements.data(), static_cast<Index>(elements.size())};
}
template <class T, class Allocator>
VectorView<const T> view_of(const std::vector<T, Allocator>& elements) {
  return {elements.data(), static_cast<Index>(elements.size())};
}
template <class T, std::size_t size>
VectorView<T> view_of(std::array<T, size>& elements) {
  return {elements.data(), Index{size}};
}
template <class T, std::size_t size>
VectorView<const T> view_of(const std::array<T, size>& elements) {
  return {elements.data(), Index{size}};
}
#if __cplusplus >= 202002L
template <class T, std::size_t extent>
VectorView<T> view_of(std::span<T, extent> elements) {
  return {elements.data(), static_cast<Index>(elements.size())};
}
#endif
template <class Source, std::enable_if_t<std::is_base_of_v<Owner, std::decay_t<Source>>, int> = 0>
auto view_of(Source&& owner) {
  return std::forward<Source>(owner).view();
}
template <class T>
VectorView<T> view_of(const VectorView<T>& view) {
  return view;
}
template <class T>
MatrixView<T> view_of(const MatrixView<T>& view) {
  return view;
}
template <class T>
RowMajorView<T> view_of(const RowMajorView<T>& view) {
  return view;
}

template <class Source>
using ViewOf = decltype(detail::view_of(std::declval<Source>()));

template <class View>
struct ViewTraits;
template <template <class> class View, class T>
struct ViewTraits<View<T>> {
  using Element = T;
  using ReadOnly = View<const T>;
};

// Element keeps any const, and Value drops it.
template <class Source>
using Element = typename ViewTraits<ViewOf<Source>>::Element;
template <class Source>
using Value = std::remove_const_t<Element<Source>>;
template <class Source>
using ReadOnly = typename ViewTraits<ViewOf<Source>>::ReadOnly;

template <class Source>
inline constexpr bool is_vector = std::is_same_v<ViewOf<Source>, VectorView<Element<Source>>>;
template <class Source>
inline constexpr bool is_row_major = std::is_same_v<ViewOf<Source>, RowMajorView<Element<Source>>>;

template <class Source>
using VectorElement =
    std::enable_if_t<std::is_same_v<ViewOf<Source>, VectorView<Element<Source>>>, Element<Source>>;

// It leaves a view of the same type to the copy constructor.
template <class Source, class View>
using IfViewable = std::enable_if_t<!std::is_same_v<std::decay_t<Source>, View> &&
                                        (std::is_same_v<ViewOf<Source>, View> ||
                                         std::is_same_v<ReadOnly<Source>, View>),
                                    int>;

}  // namespace detail

}  // namespace v1
}  // namespace outboard
