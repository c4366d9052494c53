// The framework's Fortran entry points. Those of the routines are generated.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "lifetime.hpp"

namespace outboard::cula {
namespace {

// A Fortran string has no terminator, and is filled with blanks. Its length comes as a hidden
// argument, which bounds the size that the caller states.
template <typename Writer>
culaStatus write_fortran_text(char* buffer, int size, std::size_t length, Writer write) {
  if (buffer == nullptr || size < 1) return write(buffer, size);
  length = std::min<std::size_t>(size, length);
  std::array<char, 1024> text{};
  const culaStatus status = write(text.data(), static_cast<int>(text.size()));
  std::memset(buffer, ' ', length);
  std::memcpy(buffer, text.data(), std::min(length, std::strlen(text.data())));
  return status;
}

}  // namespace
}  // namespace outboard::cula

using namespace outboard::cula;

#define OUTBOARD_CULA_QUERY(fortran_name, function) \
  OUTBOARD_CULA_EXPORT int fortran_name() {         \
    return function();                              \
  }

OUTBOARD_CULA_QUERY(cula_initialize_, culaInitialize)
OUTBOARD_CULA_QUERY(cula_shutdown_, shut_down)
OUTBOARD_CULA_QUERY(cula_get_last_status_, culaGetLastStatus)
OUTBOARD_CULA_QUERY(cula_get_error_info_, culaGetErrorInfo)
OUTBOARD_CULA_QUERY(cula_get_version_, culaGetVersion)
OUTBOARD_CULA_QUERY(cula_get_cuda_minimum_version_, culaGetCudaMinimumVersion)
OUTBOARD_CULA_QUERY(cula_get_cuda_runtime_version_, culaGetCudaRuntimeVersion)
OUTBOARD_CULA_QUERY(cula_get_cuda_driver_version_, culaGetCudaDriverVersion)
OUTBOARD_CULA_QUERY(cula_get_cublas_minimum_version_, culaGetCublasMinimumVersion)
OUTBOARD_CULA_QUERY(cula_get_cublas_runtime_version_, culaGetCublasRuntimeVersion)
#undef OUTBOARD_CULA_QUERY

OUTBOARD_CULA_EXPORT void cula_free_buffers_() {
  culaFreeBuffers();
}

OUTBOARD_CULA_EXPORT int cula_get_error_info_string_(const int* status, const int* info, char* buf,
                                                     const int* bufsize, std::size_t length) {
  if (status == nullptr || info == nullptr || bufsize == nullptr) return culaArgumentError;
  return write_fortran_text(buf, *bufsize, length, [&](char* text, int size) {
    return culaGetErrorInfoString(static_cast<culaStatus>(*status), *info, text, size);
  });
}

OUTBOARD_CULA_EXPORT int cula_get_device_count_(int* num) {
  return culaGetDeviceCount(num);
}

OUTBOARD_CULA_EXPORT int cula_select_device_(const int* dev) {
  return dev == nullptr ? absent_argument(__func__, 1) : culaSelectDevice(*dev);
}

OUTBOARD_CULA_EXPORT int cula_get_executing_device_(int* dev) {
  return culaGetExecutingDevice(dev);
}

OUTBOARD_CULA_EXPORT int cula_get_device_info_(const int* dev, char* buf, const int* bufsize,
                                               std::size_t length) {
  if (dev == nullptr) return absent_argument(__func__, 1);
  if (bufsize == nullptr) return absent_argument(__func__, 3);
  return write_fortran_text(buf, *bufsize, length, [&](char* text, int size) {
    return culaGetDeviceInfo(*dev, text, size);
  });
}
