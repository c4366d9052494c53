// The variables that bring Outboard into a program and its children.
#pragma once

#include "system/function_ref.hpp"

namespace outboard::cli {

// Undoes what the work does to our variables. Drivers set some, which a program must not inherit.
void keeping_environment(FunctionRef<> work);

// Both keep what the user has set. The first throws a Refusal if the tree cannot be used.
void preload_interposer();
void activate_python_layer();

}  // namespace outboard::cli
