// Calls Fortran's dgemm_ and, with LIBRARY defined, Outboard's own functions too, also at exit.
#include <stdio.h>
#include <stdlib.h>

void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);

#ifdef LIBRARY
#include <outboard/outboard.h>

static double* resident;

static void at_exit(void) {
  double norm = 0;
  if (outboard_dnrm2(2, resident, 1, &norm) != OUTBOARD_SUCCESS) puts(outboard_error_message());
  printf("%g\n", norm);
  outboard_free(resident);
}

static void use_library(void) {
  const double sides[] = {3, 4};
  outboard_set_offload(OUTBOARD_OFFLOAD_ALWAYS);
  outboard_allocate(OUTBOARD_RESIDENT, sizeof sides, (void**)&resident);
  outboard_copy_matrix(2, 1, sizeof *sides, sides, 2, resident, 2);
  outboard_dnrm2(2, resident, 1, resident);
  outboard_copy_matrix(2, 1, sizeof *sides, sides, 2, resident, 2);
}
#endif

int main(void) {
  const int one = 1;
  const double three = 3;
  double product = 1;
#ifdef LIBRARY
  use_library();
#endif
  dgemm_("N", "N", &one, &one, &one, &three, &three, &one, &three, &one, &three, &product, &one);
  printf("%g\n", product);
#ifdef LIBRARY
  atexit(at_exit);  // after the first use of each routine, so that it runs before CUDA shuts down
#endif
  return 0;
}
