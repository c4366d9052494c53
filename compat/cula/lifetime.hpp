// Whether the library is initialised, and what every routine does around its work.
#pragma once

#include <cstdint>

#include "status.hpp"

namespace outboard::cula {

bool this_thread_initialized();
// Throws unless some thread has initialised, and has yet to shut down.
void require_initialized();

// Waits for all work on this thread's device. Other threads may be busy with others.
outboard_status synchronize_own_device();

// Where a routine's arrays are meant to be.
enum class Form : std::uint8_t { host, device };

culaStatus run_routine(const char* function, Form form, Work work);

// culaShutdown is declared void, but scikit-cuda checks its value. So the symbol returns one.
OUTBOARD_CULA_EXPORT culaStatus shut_down() __asm__("culaShutdown");

}  // namespace outboard::cula
