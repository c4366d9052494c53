// Automatic Offload's environment variables.
#pragma once

#include <vector>

#include "call/routines.hpp"
#include "requests.hpp"

namespace outboard::mkl_ao {

// A gemm stays on the host unless it exceeds all three.
struct Threshold {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
};

struct Variables {
  bool enabled = false;
  bool forbids_fallback = false;
  bool registers_memory = false;
  bool checks_nan = true;
  int report_level = 0;
  int ranks_on_node = 1;
  std::optional<std::vector<int>> listed_devices;
  std::array<std::optional<Threshold>, precisions.size()> thresholds{};
  Requests requests;
};

// Read at first use, so that a program may set them in main. A bad one gives one warning.
const Variables& variables();

}  // namespace outboard::mkl_ao
