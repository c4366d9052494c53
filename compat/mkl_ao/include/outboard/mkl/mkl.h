/* The part of MKL that programs written for Automatic Offload call, with Outboard underneath. */
#ifndef OUTBOARD_MKL_H
#define OUTBOARD_MKL_H

#include "mkl_blas.h"
#include "mkl_cblas.h"
#include "mkl_lapack.h"
#include "mkl_lapacke.h"
#include "mkl_service.h"
#include "mkl_types.h"

#endif
