// The exception that the C++ interface throws.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "outboard/outboard.h"

namespace outboard {
inline namespace v1 {

enum class Status : std::uint8_t {
  bad_argument = OUTBOARD_BAD_ARGUMENT,
  data_error = OUTBOARD_DATA_ERROR,  // singular, indefinite or not converged
  no_device = OUTBOARD_NO_DEVICE,
  out_of_memory = OUTBOARD_OUT_OF_MEMORY,
  device_failed = OUTBOARD_DEVICE_FAILED,
  no_host_library = OUTBOARD_NO_HOST_LIBRARY,
  internal_error = OUTBOARD_INTERNAL_ERROR
};

// Visible, so that one shared library can catch what another throws.
class OUTBOARD_API Error : public std::runtime_error {
 public:
  Error(Status status, int info, const std::string& message)
      : std::runtime_error(message), status_(status), info_(info) {}

  Status status() const noexcept { return status_; }
  // LAPACK's info for a data error. For a bad argument, its position in the C function that refused
  // it, or 0 if these headers did.
  int info() const noexcept { return info_; }

 private:
  Status status_;
  int info_;
};

namespace detail {

inline void throw_if_failed(outboard_status status) {
  if (status == OUTBOARD_SUCCESS) return;
  throw Error(static_cast<Status>(status), outboard_error_info(), outboard_error_message());
}

// A piece of a message. It stays unformatted until the message is needed.
struct Phrase {
  Phrase(const char* words) : text(words) {}
  Phrase(std::int64_t value) : number(value) {}

  const char* text = nullptr;
  std::int64_t number = 0;
};

[[noreturn]] inline void refuse(const char* function, std::initializer_list<Phrase> phrases,
                                Status status = Status::bad_argument) {
  std::string message = std::string(function) + ": ";
  for (const Phrase& phrase : phrases) {
    message += phrase.text != nullptr ? phrase.text : std::to_string(phrase.number);
  }
  throw Error(status, 0, message);
}

}  // namespace detail

}  // namespace v1
}  // namespace outboard
