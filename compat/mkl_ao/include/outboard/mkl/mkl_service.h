/* The control calls of Automatic Offload, aligned memory and the timer. */
#ifndef OUTBOARD_MKL_SERVICE_H
#define OUTBOARD_MKL_SERVICE_H

#include <stddef.h>

#include "../mkl_ao.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An alignment that is not a power of two gives 64 bytes. Null if there is no memory. */
void* MKL_malloc(size_t bytes, int alignment);
void* MKL_calloc(size_t count, size_t bytes, int alignment);
/* Keeps the alignment. */
void* MKL_realloc(void* address, size_t bytes);
void MKL_free(void* address);

/* Elapsed seconds since an arbitrary moment. */
double dsecnd(void);
double DSECND(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define mkl_malloc MKL_malloc
#define mkl_calloc MKL_calloc
#define mkl_realloc MKL_realloc
#define mkl_free MKL_free

#endif
