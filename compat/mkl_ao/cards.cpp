#include "cards.hpp"

#include <numeric>

#include "outboard/outboard.h"
#include "variables.hpp"

namespace outboard::mkl_ao {

int device_count() {
  int count = 0;
  return outboard_device_count(&count) == OUTBOARD_SUCCESS ? count : 0;
}

std::vector<int> card_devices() {
  const int count = device_count();
  std::vector<int> devices(count);
  std::iota(devices.begin(), devices.end(), 0);
  devices = variables().listed_devices.value_or(devices);
  std::erase_if(devices, [&](int device) { return device >= count; });
  return devices;
}

bool list_excludes_all() {
  const auto& listed = variables().listed_devices;
  return listed && (listed->empty() || (device_count() > 0 && card_devices().empty()));
}

}  // namespace outboard::mkl_ao
