// Outboard's C interface. Link with -loutboard. Any thread may call any function, and nothing needs
// to be initialised. The routines of BLAS and LAPACK are declared in outboard/routines.h.
#ifndef OUTBOARD_OUTBOARD_H
#define OUTBOARD_OUTBOARD_H

#include <stddef.h>
#include <stdint.h>

#define OUTBOARD_API __attribute__((visibility("default")))

// NOLINTBEGIN(modernize-use-using,modernize-avoid-c-arrays,performance-enum-size): this is C
#ifdef __cplusplus
#include <complex>
typedef std::complex<float> outboard_complex_float;
typedef std::complex<double> outboard_complex_double;
extern "C" {
#else
typedef float _Complex outboard_complex_float;
typedef double _Complex outboard_complex_double;
#endif

// Status

typedef enum outboard_status {
  OUTBOARD_SUCCESS = 0,
  OUTBOARD_BAD_ARGUMENT = 1,     // nothing was written; the info is its position, from 1
  OUTBOARD_DATA_ERROR = 2,       // singular, indefinite or not converged; the info is LAPACK's
  OUTBOARD_NO_DEVICE = 3,        // absent, or lost to a fork
  OUTBOARD_OUT_OF_MEMORY = 4,    // a routine's outputs may be half written
  OUTBOARD_DEVICE_FAILED = 5,    // what was resident on it is lost
  OUTBOARD_NO_HOST_LIBRARY = 6,  // the host had to make the call, and has no BLAS or LAPACK
  OUTBOARD_INTERNAL_ERROR = 7
} outboard_status;

// Of this thread's latest call that did not succeed. The text lasts until its next such call.
OUTBOARD_API int outboard_error_info(void);
OUTBOARD_API const char* outboard_error_message(void);

// Devices are those that OUTBOARD_DEVICE selects, numbered from 0 in that order.

enum { OUTBOARD_HOST = -1, OUTBOARD_ALL_DEVICES = -2 };

typedef struct outboard_device_info {
  char name[256];
  int64_t total_memory;  // bytes
  int64_t free_memory;
  int cores;    // a GPU's multiprocessors
  int threads;  // that can be under way at once
  int megahertz;
  int can_map;        // whether it can use zero-copy memory
  int row_alignment;  // bytes, for the rows of an image that it reads in place
  // As CUDA writes them, 13000 for 13.0. Zero where there is no such thing.
  int driver_version;
  int blas_version;
} outboard_device_info;

// Zero if this machine has none of them. Starts no device.
OUTBOARD_API outboard_status outboard_device_count(int* count);
// Starts it now, and not when it is first needed.
OUTBOARD_API outboard_status outboard_start_device(int device);
// Takes OUTBOARD_HOST too. Starts the device.
OUTBOARD_API outboard_status outboard_describe_device(int device, outboard_device_info* info);

// This thread's routines and allocations then use that device alone. OUTBOARD_ALL_DEVICES undoes
// it.
OUTBOARD_API outboard_status outboard_select_device(int device);
// The one that this thread has selected, or else the first that is usable.
OUTBOARD_API outboard_status outboard_executing_device(int* device);

// Settings hold for the whole process, and start from the OUTBOARD_ variables.

typedef enum outboard_offload {
  OUTBOARD_OFFLOAD_AUTO = 0,
  OUTBOARD_OFFLOAD_ALWAYS = 1,
  OUTBOARD_OFFLOAD_NEVER = 2
} outboard_offload;

// For calls whose operands are all on the host.
OUTBOARD_API outboard_status outboard_set_offload(outboard_offload offload);
OUTBOARD_API outboard_status outboard_get_offload(outboard_offload* offload);

#define OUTBOARD_AUTO_SHARE (-1.0)

// The part of each level-3 call, from 0 to 1, that a device or OUTBOARD_HOST computes. Those with
// OUTBOARD_AUTO_SHARE take the rest, devices before the host. Shares that cannot add up to 1 are
// scaled. A device whose share is 0 gets no LAPACK either.
OUTBOARD_API outboard_status outboard_set_work_division(int device, double share);
// The share that was asked for.
OUTBOARD_API outboard_status outboard_get_work_division(int device, double* share);

#define OUTBOARD_NO_CAP INT64_MAX

// Bounds resident and working memory together, from 1024 bytes up. Takes OUTBOARD_ALL_DEVICES too.
OUTBOARD_API outboard_status outboard_set_memory_cap(int device, int64_t bytes);
OUTBOARD_API outboard_status outboard_get_memory_cap(int device, int64_t* bytes);

// The threads that feed each device, from 1 to 4096. Setting 0 chooses the usable cores.
OUTBOARD_API outboard_status outboard_set_host_threads(int threads);
OUTBOARD_API outboard_status outboard_get_host_threads(int* threads);

// Gives back idle memory: a device's, the page-locked pool of OUTBOARD_HOST, or with
// OUTBOARD_ALL_DEVICES all of both.
OUTBOARD_API outboard_status outboard_free_cached_memory(int device);

typedef enum outboard_report_format {
  OUTBOARD_REPORT_TABLE = 0,
  OUTBOARD_REPORT_JSON = 1
} outboard_report_format;

// The report of the calls so far. `needed`, which may be null, gets the size of the text with its
// terminator. To ask for that alone, pass no buffer and a size of 0. A buffer that is too short
// gets as much as fits, and makes `size` a bad argument.
OUTBOARD_API outboard_status outboard_report(outboard_report_format format, char* buffer,
                                             size_t size, size_t* needed);

// Memory. A routine takes arrays of any kind in any mix, and tells the kind from the address.

typedef enum outboard_memory_kind {
  OUTBOARD_ORDINARY = 0,
  OUTBOARD_PAGE_LOCKED = 1,     // on the host; ordinary memory if there is no device
  OUTBOARD_ZERO_COPY = 2,       // page-locked, and with an address on the device
  OUTBOARD_WRITE_COMBINED = 4,  // page-locked, and slow for the host to read
  OUTBOARD_RESIDENT = 8         // on the executing device
} outboard_memory_kind;

typedef struct outboard_location {
  outboard_memory_kind kind;
  int device;            // that holds or maps it, or else OUTBOARD_HOST
  void* device_address;  // null unless it is resident or zero-copy
} outboard_location;

// The memory is pooled, not cleared, and aligned to 256 bytes. For 0 bytes the address is null.
OUTBOARD_API outboard_status outboard_allocate(outboard_memory_kind kind, size_t bytes,
                                               void** address);
// Takes null too. Work that is queued on the memory need not have finished.
OUTBOARD_API outboard_status outboard_free(void* address);

// Page-locks the caller's own memory, which must be unpinned before it is freed. Without a device
// it stays ordinary.
OUTBOARD_API outboard_status outboard_pin(void* address, size_t bytes);
OUTBOARD_API outboard_status outboard_unpin(void* address);

// What any address is now.
OUTBOARD_API outboard_status outboard_locate(const void* address, outboard_location* location);

// Copies a column-major matrix between any two kinds of memory. Strides count elements.
OUTBOARD_API outboard_status outboard_copy_matrix(int64_t rows, int64_t columns,
                                                  int64_t element_bytes, const void* from,
                                                  int64_t from_stride, void* to, int64_t to_stride);
// The same, but a copy between page-locked and resident memory, or within a device, is only queued.
// Later calls of this library see its result; the program's own code must call outboard_wait first.
OUTBOARD_API outboard_status outboard_copy_matrix_async(int64_t rows, int64_t columns,
                                                        int64_t element_bytes, const void* from,
                                                        int64_t from_stride, void* to,
                                                        int64_t to_stride);
// Returns once all that this library has queued, for any thread, is finished.
OUTBOARD_API outboard_status outboard_wait(void);
// Waits for the program's own kernels and copies too, on a device that this library has started, or
// on OUTBOARD_ALL_DEVICES.
OUTBOARD_API outboard_status outboard_synchronize(int device);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using,modernize-avoid-c-arrays,performance-enum-size)

#include "outboard/routines.h"

#endif
