// Exceptions inside the library, and a status at its edge.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "outboard/outboard.h"

namespace outboard::api {

class Failure : public std::runtime_error {
 public:
  Failure(outboard_status its_status, const std::string& message, int its_info = 0)
      : std::runtime_error(message), status(its_status), info(its_info) {}

  outboard_status status;
  int info;
};

// `complaint` follows the argument's name, as in "is null".
[[noreturn]] void reject_argument(int position, std::string_view name, std::string_view complaint);

template <typename T>
T& required(T* address, int position, std::string_view name) {
  if (address == nullptr) reject_argument(position, name, "is null");
  return *address;
}

// Keeps it as this thread's latest error.
outboard_status note_error(std::string_view function, const std::exception& error) noexcept;

template <typename Body>
outboard_status guarded(std::string_view function, Body&& body) {
  try {
    body();
    return OUTBOARD_SUCCESS;
  } catch (const std::exception& error) {
    return note_error(function, error);
  }
}

}  // namespace outboard::api
