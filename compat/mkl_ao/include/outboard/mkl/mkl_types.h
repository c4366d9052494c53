/* MKL's integer and complex types. A program may define any of them as a macro beforehand. */
#ifndef OUTBOARD_MKL_TYPES_H
#define OUTBOARD_MKL_TYPES_H

#define MKL_INT64 long long int
#define MKL_UINT64 unsigned long long int

/* It must be as wide as the integers of the BLAS that the program links. */
#ifndef MKL_INT
#ifdef MKL_ILP64
#define MKL_INT MKL_INT64
#else
#define MKL_INT int
#endif
#endif

#ifndef MKL_Complex8
typedef struct {
  float real;
  float imag;
} MKL_Complex8;
#endif

#ifndef MKL_Complex16
typedef struct {
  double real;
  double imag;
} MKL_Complex16;
#endif

#endif
