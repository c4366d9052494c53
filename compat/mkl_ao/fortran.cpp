// The control calls with their arguments by address. Integers have 32 bits, and a size 64.
#include <type_traits>

#include "outboard/mkl_ao.h"

namespace outboard::mkl_ao {
namespace {

template <typename Type>
Type value_at(void* address) {
  if constexpr (std::is_pointer_v<Type>) {
    return static_cast<Type>(address);
  } else {
    return *static_cast<const Type*>(address);
  }
}

template <typename Result, typename... Types, typename... Addresses>
Result call_by_address(Result (*function)(Types...), Addresses... addresses) {
  if (!(addresses && ...)) return static_cast<Result>(-1);
  return function(value_at<Types>(addresses)...);
}

}  // namespace
}  // namespace outboard::mkl_ao

#define ADDRESSES_0(type)
#define ADDRESSES_1(type) type first
#define ADDRESSES_2(type) ADDRESSES_1(type), type second
#define ADDRESSES_3(type) ADDRESSES_2(type), type third
#define ADDRESSES_4(type) ADDRESSES_3(type), type fourth
#define ADDRESSES_5(type) ADDRESSES_4(type), type fifth
#define CALL_BY_ADDRESS(function, ...) \
  outboard::mkl_ao::call_by_address(function __VA_OPT__(, ) __VA_ARGS__)

// In C the name without the underscore is a macro for the function that takes values, so as a
// symbol it needs a label.
#define FORTRAN_NAME(result, name, count)                                              \
  extern "C" [[gnu::visibility("default")]] result name##_(ADDRESSES_##count(void*)) { \
    return CALL_BY_ADDRESS(name, ADDRESSES_##count());                                 \
  }
#define FORTRAN_NAMES(result, name, count)                                             \
  extern "C" [[gnu::visibility("default")]] result name##_(ADDRESSES_##count(void*)) { \
    return CALL_BY_ADDRESS(name, ADDRESSES_##count());                                 \
  }                                                                                    \
  extern "C" [[gnu::visibility("default"), gnu::alias(#name "_")]] result name##_bare( \
      ADDRESSES_##count(void*)) __asm__(#name);

FORTRAN_NAMES(int, mkl_mic_enable, 0)
FORTRAN_NAMES(int, mkl_mic_disable, 0)
FORTRAN_NAMES(int, mkl_mic_get_device_count, 0)
FORTRAN_NAMES(int, mkl_mic_set_workdivision, 3)
FORTRAN_NAMES(int, mkl_mic_get_workdivision, 3)
FORTRAN_NAMES(int, mkl_mic_set_max_memory, 3)
FORTRAN_NAMES(int, mkl_mic_free_memory, 2)
FORTRAN_NAMES(int, mkl_mic_set_device_num_threads, 3)
FORTRAN_NAMES(int, mkl_mic_set_resource_limit, 1)
FORTRAN_NAMES(int, mkl_mic_get_resource_limit, 1)
FORTRAN_NAMES(int, mkl_mic_get_meminfo, 4)
FORTRAN_NAMES(int, mkl_mic_get_cpuinfo, 5)
FORTRAN_NAMES(int, mkl_mic_set_offload_report, 1)
FORTRAN_NAMES(int, mkl_mic_set_flags, 1)
FORTRAN_NAMES(int, mkl_mic_get_flags, 0)
FORTRAN_NAMES(int, mkl_mic_get_status, 0)
FORTRAN_NAMES(void, mkl_mic_clear_status, 0)
// Without the underscore this one is C's.
FORTRAN_NAME(void, mkl_mic_register_memory, 1)
