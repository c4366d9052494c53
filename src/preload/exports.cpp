// Every exported BLAS and LAPACK name: each routine of the table, in each precision, under each
// naming.
#include <utility>

#include "call/abi.hpp"
#include "call/work.hpp"
#include "preload/binding.hpp"
#include "preload/engine_link.hpp"

namespace outboard::preload {
namespace {

template <typename Parameter>
[[gnu::always_inline]] inline const void* address_of(const Parameter& argument) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return argument;
  } else {
    return &argument;
  }
}

template <Convention convention, typename... Parameters>
[[gnu::always_inline]] inline Returned forward(void* target, int order, Parameters... arguments) {
  if constexpr (convention == Convention::fortran) {
    return call_fortran(target, arguments...);
  } else {
    return call_function(target, order, arguments...);
  }
}

template <Convention convention, Routine routine, typename... Parameters>
[[gnu::noinline]] Returned consider(Naming naming, Precision precision, const void* caller,
                                    int order, Parameters... arguments) {
  RawCall raw{{routine, precision}, order, {address_of(arguments)...}};
  const Binding& binding = bind(naming, raw.function, caller);
  const Library& library = *binding.library;
  raw.from_lapack = binding.from_lapack;
  void* target = library[raw.function];
  raw.work = work_of<routine, convention>(raw, library.width);
  Returned returned = 0;
  if ((raw.work >= threshold || target == nullptr) && hand_over(raw, library, returned))
    return returned;
  return forward<convention>(target, order, arguments...);
}

// A small call from a known caller takes the first branch, which calls nothing but its BLAS.
template <Naming naming, Routine routine, Precision precision, typename... Parameters>
[[gnu::always_inline]] inline Returned intercept(const void* caller, int order,
                                                 Parameters... arguments) {
  static_assert(sizeof...(arguments) == outboard::row_of(routine).arguments.size());
  constexpr Convention convention = row_of(naming).convention;
  const RawCall raw{{routine, precision}, order, {address_of(arguments)...}};
  const Binding* binding = find_binding(naming, raw.function, caller);
  if (binding != nullptr && binding->valid_for_loads == 0 &&
      work_of<routine, convention>(raw, binding->library->width) <
          threshold.load(std::memory_order_relaxed)) [[likely]] {
    return forward<convention>((*binding->library)[raw.function], order, arguments...);
  }
  return consider<convention, routine>(naming, precision, caller, order, arguments...);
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

#define EXPORT(naming, convention, prefix, suffix, width, routine, name, count, precision)       \
  extern "C" [[gnu::visibility("default")]] outboard::Returned prefix##precision##name##suffix(  \
      PARAMETERS_##convention(count, routine, precision)) {                                      \
    return outboard::preload::intercept<Naming::naming, Routine::routine, Precision::precision>( \
        __builtin_return_address(0), ORDER_##convention, LIST_##count(ARGUMENT, ));              \
  }
#define EXPORT_real(NAMINGS, ...) NAMINGS(EXPORT, __VA_ARGS__, s) NAMINGS(EXPORT, __VA_ARGS__, d)
#define EXPORT_complex(NAMINGS, ...) NAMINGS(EXPORT, __VA_ARGS__, c) NAMINGS(EXPORT, __VA_ARGS__, z)
#define EXPORT_any(...) EXPORT_real(__VA_ARGS__) EXPORT_complex(__VA_ARGS__)
#define EXPORT_linpack(NAMINGS, ...) EXPORT(fortran, fortran, , _, unknown, __VA_ARGS__, d)
#define EXPORT_BLAS(routine, name, count, domain) \
  EXPORT_##domain(OUTBOARD_NAMINGS, routine, name, count)
#define EXPORT_BATCH(routine, name, count, domain) \
  EXPORT_##domain(OUTBOARD_CBLAS_NAMINGS, routine, name, count)
#define EXPORT_LAPACK(routine, name, count, domain) \
  EXPORT_##domain(OUTBOARD_FORTRAN_NAMINGS, routine, name, count)

OUTBOARD_BLAS_ROUTINES(EXPORT_BLAS)
OUTBOARD_BATCH_ROUTINES(EXPORT_BATCH)
OUTBOARD_LAPACK_ROUTINES(EXPORT_LAPACK)
