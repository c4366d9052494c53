/* Computes B = A X with the host and the cards together, and then recovers X from A and B. */
#include <math.h>
#include <mkl.h>
#include <stdio.h>
#include <stdlib.h>

static const char* place(void) {
  return mkl_mic_get_status() == MKL_MIC_SUCCESS ? "offloaded" : "on the host";
}

int main(int argc, char** argv) {
  const MKL_INT n = argc > 1 ? atoi(argv[1]) : 1024;
  const size_t elements = (size_t)n * n;
  const double one = 1.0, zero = 0.0;
  double* a = (double*)mkl_malloc(elements * sizeof(double), 64);
  double* x = (double*)mkl_malloc(elements * sizeof(double), 64);
  double* b = (double*)mkl_malloc(elements * sizeof(double), 64);
  MKL_INT* pivots = (MKL_INT*)mkl_malloc(n * sizeof(MKL_INT), 64);
  double start, error = 0.0;
  MKL_INT info;
  size_t i;

  if (n < 1 || a == NULL || x == NULL || b == NULL || pivots == NULL) {
    fprintf(stderr, "usage: %s [ORDER], for matrices that fit in memory\n", argv[0]);
    return 2;
  }
  for (i = 0; i < elements; i++) {
    a[i] = rand() / (double)RAND_MAX + (i % (n + 1) == 0 ? n : 0);
    x[i] = rand() / (double)RAND_MAX;
  }

  if (mkl_mic_enable() == 0) {
    printf("Cards: %d\n", mkl_mic_get_device_count());
    mkl_mic_set_workdivision(MKL_TARGET_HOST, 0, 0.25);
  } else {
    printf("No card; the host does all the work\n");
  }

  mkl_mic_clear_status();
  start = dsecnd();
  dgemm("N", "N", &n, &n, &n, &one, a, &n, x, &n, &zero, b, &n);
  printf("dgemm: %s, %.3f s\n", place(), dsecnd() - start);

  mkl_mic_set_workdivision(MKL_TARGET_HOST, 0, 0.0);
  mkl_mic_clear_status();
  start = dsecnd();
  info = LAPACKE_dgesv(LAPACK_COL_MAJOR, n, n, a, n, pivots, b, n);
  printf("dgesv: %s, %.3f s\n", place(), dsecnd() - start);

  for (i = 0; i < elements; i++) error += fabs(b[i] - x[i]) / elements;
  printf("Mean error: %.1e\n", error);

  mkl_free(a);
  mkl_free(x);
  mkl_free(b);
  mkl_free(pivots);
  return info == 0 && error < 1e-12 ? 0 : 1;
}
