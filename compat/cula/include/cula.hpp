// All of Outboard's libcula, with overloads that need no letter for the precision.
#ifndef OUTBOARD_CULA_HPP
#define OUTBOARD_CULA_HPP

#include "cula_blas.hpp"
#include "cula_blas_device.hpp"
#include "cula_lapack.hpp"
#include "cula_lapack_device.hpp"

#endif
