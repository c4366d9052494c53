// Every exported BLAS and LAPACK name: each routine of the table, in each precision, under each
// naming.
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
  if constexpr (takes(routine, Argument::nrhs)) {
    constexpr bool only_solves =
        routine == Routine::getrs || routine == Routine::potrs || routine == Routine::trtrs;
    const std::uint64_t sides = size.template operator()<Argument::nrhs>();
    return saturating_product(rows, columns,
                              only_solves ? sides : std::max(sides, std::min(rows, columns)));
  } else if constexpr (is_lapack(routine) && !takes(routine, Argument::k)) {
    return saturating_product(rows, columns, std::min(rows, columns));
  } else if constexpr (!takes(routine, Argument::k)) {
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

#define LIST_5(X, ...) \
  X(0, __VA_ARGS__), X(1, __VA_ARGS__), X(2, __VA_ARGS__), X(3, __VA_ARGS__), X(4, __VA_ARGS__)
#define LIST_6(X, ...) LIST_5(X, __VA_ARGS__), X(5, __VA_ARGS__)
#define LIST_7(X, ...) LIST_6(X, __VA_ARGS__), X(6, __VA_ARGS__)
#define LIST_8(X, ...) LIST_7(X, __VA_ARGS__), X(7, __VA_ARGS__)
#define LIST_9(X, ...) LIST_8(X, __VA_ARGS__), X(8, __VA_ARGS__)
#define LIST_10(X, ...) LIST_9(X, __VA_ARGS__), X(9, __VA_ARGS__)
#define LIST_11(X, ...) LIST_10(X, __VA_ARGS__), X(10, __VA_ARGS__)
#define LIST_12(X, ...) LIST_11(X, __VA_ARGS__), X(11, __VA_ARGS__)
#define LIST_13(X, ...) LIST_12(X, __VA_ARGS__), X(12, __VA_ARGS__)
#define LIST_14(X, ...) LIST_13(X, __VA_ARGS__), X(13, __VA_ARGS__)
#define LIST_15(X, ...) LIST_14(X, __VA_ARGS__), X(14, __VA_ARGS__)
#define LIST_16(X, ...) LIST_15(X, __VA_ARGS__), X(15, __VA_ARGS__)
#define LIST_17(X, ...) LIST_16(X, __VA_ARGS__), X(16, __VA_ARGS__)
#define LIST_18(X, ...) LIST_17(X, __VA_ARGS__), X(17, __VA_ARGS__)
#define LIST_19(X, ...) LIST_18(X, __VA_ARGS__), X(18, __VA_ARGS__)
#define LIST_20(X, ...) LIST_19(X, __VA_ARGS__), X(19, __VA_ARGS__)
#define LIST_21(X, ...) LIST_20(X, __VA_ARGS__), X(20, __VA_ARGS__)
#define LIST_22(X, ...) LIST_21(X, __VA_ARGS__), X(21, __VA_ARGS__)
#define LIST_23(X, ...) LIST_22(X, __VA_ARGS__), X(22, __VA_ARGS__)

#define ARGUMENT(position, ...) argument##position
#define PARAMETER_fortran(position, ...) const void* argument##position
#define PARAMETER_cblas(position, routine, precision) \
  outboard::CblasParameter<Routine::routine, Precision::precision, position> argument##position
#define PARAMETERS_fortran(count, ...) LIST_##count(PARAMETER_fortran, __VA_ARGS__)
#define PARAMETERS_cblas(count, ...) int order, LIST_##count(PARAMETER_cblas, __VA_ARGS__)
#define ORDER_fortran outboard::cblas_column_major
#define ORDER_cblas order

#define EXPORT(naming, convention, prefix, suffix, width, routine, name, count, precision) \
  extern "C" [[gnu::visibility("default")]] void prefix##precision##name##suffix(          \
      PARAMETERS_##convention(count, routine, precision)) {                                \
    outboard::preload::intercept<Naming::naming, Routine::routine, Precision::precision>(  \
        __builtin_return_address(0), ORDER_##convention, LIST_##count(ARGUMENT, ));        \
  }
#define EXPORT_real(NAMINGS, ...) NAMINGS(EXPORT, __VA_ARGS__, s) NAMINGS(EXPORT, __VA_ARGS__, d)
#define EXPORT_complex(NAMINGS, ...) NAMINGS(EXPORT, __VA_ARGS__, c) NAMINGS(EXPORT, __VA_ARGS__, z)
#define EXPORT_any(...) EXPORT_real(__VA_ARGS__) EXPORT_complex(__VA_ARGS__)
#define EXPORT_BLAS(routine, name, count, domain) \
  EXPORT_##domain(OUTBOARD_NAMINGS, routine, name, count)
#define EXPORT_LAPACK(routine, name, count, domain) \
  EXPORT_##domain(OUTBOARD_FORTRAN_NAMINGS, routine, name, count)

OUTBOARD_BLAS_ROUTINES(EXPORT_BLAS)
OUTBOARD_LAPACK_ROUTINES(EXPORT_LAPACK)
