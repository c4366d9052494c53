// Follows every BLAS and LAPACK call of the process, from the moment that this library is loaded.
#pragma once

namespace outboard::mkl_ao {

// Whether calls may leave the host. The first that may puts the variables' limits into effect.
bool offload_is_on();

// That of this thread's latest call.
int& thread_status();

}  // namespace outboard::mkl_ao
