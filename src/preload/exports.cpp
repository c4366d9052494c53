// Every exported BLAS name: each routine of the table, in each precision, under each naming.
#include <algorithm>
#include <utility>

#include "call/abi.hpp"
#include "plan/threshold.hpp"
#include "preload/binding.hpp"
#include "preload/engine_link.hpp"

namespace outboard::preload {
namespace {

// Rows times columns times depth, from arguments that have not been validated.
template <Routine routine, Convention convention>
[[gnu::always_inline]] inline std::uint64_t work_of(const RawCall& raw, IntegerWidth width) {
  const auto size = [&]<Argument argument>() -> std::uint64_t {
    constexpr int position =
        position_of(routine, takes(routine, argument) ? argument : Argument::n);
    return read_size(raw.arguments[position], width);
  };
  const std::uint64_t rows = size.template operator()<Argument::m>();
  const std::uint64_t columns = size.template operator()<Argument::n>();
  if constexpr (takes(routine, Argument::side)) {
    const void* side = raw.arguments[0];
    static_assert(position_of(routine, Argument::side) == 0);
    const bool left = convention == Convention::cblas
                          ? *static_cast<const int*>(side) == cblas_left
                          : (*static_cast<const char*>(side) | 0x20) == 'l';
    return saturating_product(rows, columns, left ? rows : columns);
  } else {
    return saturating_product(rows, columns, size.template operator()<Argument::k>());
  }
}

template <typename Parameter>
[[gnu::always_inline]] inline const void* address_of(const Parameter& argument) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return argument;
  } else {
    return &argument;
  }
}

template <Convention convention, typename... Parameters>
[[gnu::always_inline]] inline void forward(void* target, int order, Parameters... arguments) {
  if constexpr (convention == Convention::fortran) {
    call_fortran(target, arguments...);
  } else {
    call_function(target, order, arguments...);
  }
}

template <Convention convention, Routine routine, typename... Parameters>
[[gnu::noinline]] void consider(Naming naming, Precision precision, const void* caller, int order,
                                Parameters... arguments) {
  const RawCall raw{{routine, precision}, order, {address_of(arguments)...}};
  const Library& library = *bind(naming, raw.function, caller).library;
  void* target = library[raw.function];
  const std::uint64_t work = work_of<routine, convention>(raw, library.width);
  if ((work >= threshold || target == nullptr) && hand_over(raw, library, work)) return;
  forward<convention>(target, order, arguments...);
}

// A small call from a known caller takes the first branch, which calls nothing but its BLAS.
template <Naming naming, Routine routine, Precision precision, typename... Parameters>
[[gnu::always_inline]] inline void intercept(const void* caller, int order,
                                             Parameters... arguments) {
  static_assert(sizeof...(arguments) == outboard::row_of(routine).arguments.size());
  constexpr Convention convention = row_of(naming).convention;
  const RawCall raw{{routine, precision}, order, {address_of(arguments)...}};
  const Binding* binding = find_binding(naming, raw.function, caller);
  if (binding != nullptr && binding->valid_for_loads == 0 &&
      work_of<routine, convention>(raw, binding->library->width) <
          threshold.load(std::memory_order_relaxed)) [[likely]] {
    forward<convention>((*binding->library)[raw.function], order, arguments...);
  } else {
    consider<convention, routine>(naming, precision, caller, order, arguments...);
  }
}

}  // namespace
}  // namespace outboard::preload

using outboard::Precision;
using outboard::Routine;
using outboard::preload::Naming;

#define LIST_10(X, ...)                                                                          \
  X(0, __VA_ARGS__), X(1, __VA_ARGS__), X(2, __VA_ARGS__), X(3, __VA_ARGS__), X(4, __VA_ARGS__), \
      X(5, __VA_ARGS__), X(6, __VA_ARGS__), X(7, __VA_ARGS__), X(8, __VA_ARGS__),                \
      X(9, __VA_ARGS__)
#define LIST_11(X, ...) LIST_10(X, __VA_ARGS__), X(10, __VA_ARGS__)
#define LIST_12(X, ...) LIST_11(X, __VA_ARGS__), X(11, __VA_ARGS__)
#define LIST_13(X, ...) LIST_12(X, __VA_ARGS__), X(12, __VA_ARGS__)

#define ARGUMENT(position, ...) argument##position
#define PARAMETER_fortran(position, ...) const void* argument##position
#define PARAMETER_cblas(position, routine, precision) \
  outboard::CblasParameter<Routine::routine, Precision::precision, position> argument##position
#define PARAMETERS_fortran(count, ...) LIST_##count(PARAMETER_fortran, __VA_ARGS__)
#define PARAMETERS_cblas(count, ...) int order, LIST_##count(PARAMETER_cblas, __VA_ARGS__)
#define ORDER_fortran outboard::cblas_column_major
#define ORDER_cblas order

#define EXPORT(naming, convention, prefix, suffix, width, routine, count, precision)      \
  extern "C" [[gnu::visibility("default")]] void prefix##precision##routine##suffix(      \
      PARAMETERS_##convention(count, routine, precision)) {                               \
    outboard::preload::intercept<Naming::naming, Routine::routine, Precision::precision>( \
        __builtin_return_address(0), ORDER_##convention, LIST_##count(ARGUMENT, ));       \
  }
#define EXPORT_COMPLEX(routine, count) \
  OUTBOARD_NAMINGS(EXPORT, routine, count, c) OUTBOARD_NAMINGS(EXPORT, routine, count, z)
#define EXPORT_ALL(routine, count)            \
  OUTBOARD_NAMINGS(EXPORT, routine, count, s) \
  OUTBOARD_NAMINGS(EXPORT, routine, count, d) EXPORT_COMPLEX(routine, count)

OUTBOARD_ROUTINES(EXPORT_ALL, EXPORT_COMPLEX)
