// What the host passes to our kernels. nvcc compiles it too, so it is kept plain.
#pragma once

#include <cstdint>

namespace outboard::cuda {

// A block of threads works on a square tile of this edge, `tile_passes` columns to each thread.
inline constexpr int tile_edge = 32;
inline constexpr int tile_passes = 4;

struct View {
  void* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t stride;
  bool single;
  bool complex;
  // A kernel leaves out the elements where these are false.
  bool above = true;
  bool diagonal = true;
  bool below = true;
};

}  // namespace outboard::cuda
