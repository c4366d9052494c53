// Memory that the program has from cudaMalloc or the like.
#pragma once

#include <optional>

namespace outboard::cuda {

// See Plugin::holder_of.
std::optional<int> gpu_holding(const void* address);

}  // namespace outboard::cuda
