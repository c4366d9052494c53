// Products of a sparse matrix and dense vectors: y = alpha op(A) x + beta y.
#ifndef OUTBOARD_SPARSE_H
#define OUTBOARD_SPARSE_H

#include "outboard/outboard.h"

// NOLINTBEGIN(modernize-use-using,performance-enum-size): this is C
#ifdef __cplusplus
extern "C" {
#endif

typedef enum outboard_precision {
  OUTBOARD_FLOAT = 0,
  OUTBOARD_DOUBLE = 1,
  OUTBOARD_COMPLEX_FLOAT = 2,
  OUTBOARD_COMPLEX_DOUBLE = 3
} outboard_precision;

// All but the first are square, and name the triangle that is stored. Entries in the other one are
// ignored, as are the imaginary parts on a Hermitian matrix's diagonal.
typedef enum outboard_structure {
  OUTBOARD_GENERAL = 0,
  OUTBOARD_SYMMETRIC_LOWER = 1,
  OUTBOARD_SYMMETRIC_UPPER = 2,
  OUTBOARD_HERMITIAN_LOWER = 3,
  OUTBOARD_HERMITIAN_UPPER = 4
} outboard_structure;

// A matrix in compressed sparse rows. Each array may be in any kind of memory. A row's columns may
// come in any order, and the values of a repeated one add up.
typedef struct outboard_csr {
  int64_t rows;  // below 2^31, like the columns
  int64_t columns;
  int64_t entries;
  const void* row_starts;      // rows + 1 of them, from base to base + entries
  const void* column_indices;  // one for each entry
  const void* values;
  outboard_precision precision;
  int index_bytes;  // 4 or 8, for both arrays of indices
  int base;         // 0 or 1, likewise
  outboard_structure structure;
} outboard_csr;

// One product, on arrays that have not been analysed. `trans` is 'N', 'T' or 'C'. alpha and beta
// are on the host, and have the matrix's precision, as have x and y. Those are column-major, with
// `vectors` columns, and must not overlap.
OUTBOARD_API outboard_status outboard_csr_multiply(char trans, const void* alpha,
                                                   const outboard_csr* a, int64_t vectors,
                                                   const void* x, int64_t ldx, const void* beta,
                                                   void* y, int64_t ldy);

// A snapshot of a matrix, in the form that multiplies fastest. Its products give the same bits
// every time.
typedef struct outboard_sparse outboard_sparse;

// It is kept on the device that holds any of the arrays, or else on the executing one. If that is
// absent or full, or offloading is off, the host keeps it.
OUTBOARD_API outboard_status outboard_sparse_analyse(const outboard_csr* a,
                                                     outboard_sparse** matrix);
// Takes null too.
OUTBOARD_API outboard_status outboard_sparse_free(outboard_sparse* matrix);

// Replaces the values, which come in the order that was analysed.
OUTBOARD_API outboard_status outboard_sparse_update(outboard_sparse* matrix, const void* values);

// The first transposed product of a general matrix makes a transposed copy of it. A matrix never
// leaves its device. With no room there for that copy, or for x and y, this gives OUT_OF_MEMORY and
// changes nothing. No room for a kernel gives that status too, but a resident y may then be half
// written. If the device has failed, or in a forked child, the matrix can only be freed.
OUTBOARD_API outboard_status outboard_sparse_multiply(char trans, const void* alpha,
                                                      outboard_sparse* a, int64_t vectors,
                                                      const void* x, int64_t ldx, const void* beta,
                                                      void* y, int64_t ldy);

typedef enum outboard_sparse_layout {
  OUTBOARD_ROWS = 0,    // one after another, as in CSR
  OUTBOARD_SLICED = 1,  // rows of similar length, side by side
  OUTBOARD_SPLIT = 2    // equal pieces of work, whatever the rows
} outboard_sparse_layout;

typedef struct outboard_sparse_info {
  int device;  // or OUTBOARD_HOST
  outboard_sparse_layout layout;
  int64_t bytes;  // with any transposed copy
} outboard_sparse_info;

OUTBOARD_API outboard_status outboard_sparse_describe(outboard_sparse* matrix,
                                                      outboard_sparse_info* info);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using,performance-enum-size)

#endif
