// Just enough of a BLAS to tell which library a call reached.
#include <cstddef>

namespace {
int calls = 0;
}

extern "C" {

int calls_received() {
  return calls;
}

void dgemm_(const char* /*transa*/, const char* /*transb*/, const INTEGER* m, const INTEGER* n,
            const INTEGER* k, const double* alpha, const double* a, const INTEGER* lda,
            const double* b, const INTEGER* ldb, const double* beta, double* c,
            const INTEGER* ldc) {
  ++calls;
  for (std::ptrdiff_t column = 0; column < *n; ++column) {
    for (std::ptrdiff_t row = 0; row < *m; ++row) {
      double sum = 0;
      for (std::ptrdiff_t inner = 0; inner < *k; ++inner) {
        sum += a[row + inner * *lda] * b[inner + column * *ldb];
      }
      c[row + column * *ldc] = *alpha * sum + *beta * c[row + column * *ldc];
    }
  }
}

#ifndef WITHOUT_ISAMAX
INTEGER isamax_(const INTEGER* n, const float* x, const INTEGER* /*increment*/) {
  INTEGER best = 0;
  for (INTEGER index = 0; index < *n; ++index) {
    if (best == 0 || x[index] > x[best - 1]) best = index + 1;
  }
  return best;
}
#endif

#ifdef WITH_SAXPY
void saxpy_(const INTEGER* n, const float* alpha, const float* x, const INTEGER* /*incx*/, float* y,
            const INTEGER* /*incy*/) {
  for (INTEGER index = 0; index < *n; ++index) y[index] += *alpha * x[index];
}
#endif
}
