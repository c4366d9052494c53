#pragma once

#include "engine/overseer.hpp"

namespace outboard::mkl_ao {

// OFFLOAD_REPORT's lines for a call in which a card took part, on standard output.
void print_report(const CallRecord& record);

}  // namespace outboard::mkl_ao
