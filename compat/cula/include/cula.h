/* All of Outboard's libcula. Link with -lcula. */
#ifndef OUTBOARD_CULA_H
#define OUTBOARD_CULA_H

#include "cula_blas.h"
#include "cula_blas_device.h"
#include "cula_lapack.h"
#include "cula_lapack_device.h"

#endif
