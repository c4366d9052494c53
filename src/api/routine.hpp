// What stands behind each of the library's BLAS and LAPACK functions.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "outboard/outboard.h"

namespace outboard::api {

// `index` is the function's in the table. `given` has each array, and the address of each other
// parameter's value.
outboard_status call_routine(std::size_t index, std::initializer_list<const void*> given);

}  // namespace outboard::api
