// The routines that Outboard lacks and the host's LAPACK has. The arguments are checked here, since
// the reference library's xerbla would stop the program.
#pragma once

namespace outboard::cula {

// gelqf, geqlf or gerqf. `symbol` is the Fortran name for T, as is gglse's.
template <typename T>
void factor_on_host(const char* symbol, int m, int n, T* a, int lda, T* tau);

template <typename T>
void gglse_on_host(const char* symbol, int m, int n, int p, T* a, int lda, T* b, int ldb, T* c,
                   T* d, T* x);

}  // namespace outboard::cula
