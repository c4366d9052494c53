// Automatic Offload's cards are those of Outboard's devices that OFFLOAD_DEVICES lists.
#pragma once

#include <vector>

namespace outboard::mkl_ao {

int device_count();

// The device of each card, by the card's number.
std::vector<int> card_devices();

// Whether OFFLOAD_DEVICES turns offload off, by leaving out every device.
bool list_excludes_all();

}  // namespace outboard::mkl_ao
