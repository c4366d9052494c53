#include "devices/placement.hpp"

#include <algorithm>

#include "system/integers.hpp"

namespace outboard {

std::vector<DeviceChoice> deal_devices(const std::vector<DeviceChoice>& pool, const Rank& rank) {
  const int devices = static_cast<int>(pool.size());
  std::vector<DeviceChoice> hand;
  for (int turn = rank.local; turn < std::max(devices, rank.local_count);
       turn += rank.local_count) {
    const int index = turn % devices;
    hand.push_back(pool[index]);
    hand.back().sharers = std::max(1, divide_up(rank.local_count - index, devices));
  }
  return hand;
}

}  // namespace outboard
