// The public headers for the library's own sources: what they declare is exported.
#pragma once

#pragma GCC visibility push(default)
#include "cula.h"
#pragma GCC visibility pop

#define OUTBOARD_CULA_EXPORT extern "C" __attribute__((visibility("default")))
