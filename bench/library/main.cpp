// Outboard's library against CUDA's runtime, cuBLAS and cuBLASXt, on the first GPU.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "ours.hpp"
#include "parts.hpp"

namespace bench {
namespace {

struct Part {
  std::string_view name;
  void (*run)(const Peer&, int);
};

// Allocation comes first, before the others have touched any memory.
constexpr std::array all_parts{Part{"allocation", time_allocation},
                               Part{"transfers", time_transfers}, Part{"pinned", time_pinned},
                               Part{"resident", time_resident}};

// A part that fails does not stop the others.
void run_parts(const std::vector<Part>& parts, int divisor) {
  const Peer peer;
  peer.set_device(0);
  peer.device_free(nullptr);  // starts the runtime
  outboard_device_info device{};
  check(outboard_describe_device(0, &device));
  std::cout << device.name << '\n';
  for (const Part& part : parts) {
    try {
      const double seconds = seconds_of([&] { part.run(peer, divisor); });
      std::cerr << '(' << part.name << " took " << fixed(seconds, 0) << " s)\n";
      check(outboard_free_cached_memory(OUTBOARD_ALL_DEVICES));
    } catch (const std::exception& error) {
      complain("the part '" + std::string(part.name) + "' failed: " + error.what());
    }
  }
}

int print_usage() {
  std::cerr << "usage: library [--divide 1..64] [allocation|transfers|pinned|resident]...\n";
  return 2;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  using namespace bench;
  std::vector<Part> parts;
  int divisor = 1;
  for (int index = 1; index < count; ++index) {
    const std::string_view word = arguments[index];
    if (word == "--divide" && index + 1 < count) {
      divisor = std::atoi(arguments[++index]);
      continue;
    }
    const auto part = std::ranges::find(all_parts, word, &Part::name);
    if (part == all_parts.end()) return print_usage();
    parts.push_back(*part);
  }
  if (divisor < 1 || divisor > 64) return print_usage();
  if (parts.empty()) parts.assign(all_parts.begin(), all_parts.end());
  try {
    run_parts(parts, divisor);
  } catch (const std::exception& error) {
    complain(error.what());
  }
  if (!has_complained()) return 0;
  std::cerr << "\nDo not rely on these figures: see the problems above.\n";
  return 1;
}
