/* CULA's types and version, for Outboard's libcula. These headers are C89. */
#ifndef OUTBOARD_CULA_TYPES_H
#define OUTBOARD_CULA_TYPES_H

/* The release of CULA whose interface this is. */
#define CULA_VERSION_MAJOR 16
#define CULA_VERSION_MINOR 0
#define CULA_VERSION_NUMBER 16000
#define CULA_VERSION_STRING "R16"

/* NOLINTBEGIN(modernize-use-using): this is C */
typedef int culaInt;
typedef float culaFloat;
typedef double culaDouble;

/* Both choices have the same layout, so one library serves them. */
#ifdef CULA_USE_CUDA_COMPLEX
#include <cuComplex.h>
typedef cuFloatComplex culaFloatComplex;
typedef cuDoubleComplex culaDoubleComplex;
#else
typedef struct __attribute__((aligned(8))) culaFloatComplex {
  float x, y;
} culaFloatComplex;
typedef struct __attribute__((aligned(16))) culaDoubleComplex {
  double x, y;
} culaDoubleComplex;
#endif

typedef culaInt culaDeviceInt;
typedef culaFloat culaDeviceFloat;
typedef culaDouble culaDeviceDouble;
typedef culaFloatComplex culaDeviceFloatComplex;
typedef culaDoubleComplex culaDeviceDoubleComplex;

typedef int culaInfo;
typedef culaInfo info_t; /* its name up to R10 */
typedef int culaVersion;
/* NOLINTEND(modernize-use-using) */

#endif
