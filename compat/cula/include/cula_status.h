/* Starting and stopping Outboard's libcula, its errors and its versions. */
#ifndef OUTBOARD_CULA_STATUS_H
#define OUTBOARD_CULA_STATUS_H

#include "cula_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using,performance-enum-size): this is C */
/* The values are those of CULA 1.1 and later. */
typedef enum culaStatus {
  culaNoError = 0,
  culaNotInitialized = 1,
  culaNoHardware = 2,
  culaInsufficientRuntime = 3, /* the host had to make the call, and has no BLAS or LAPACK */
  culaInsufficientComputeCapability = 4,
  culaInsufficientMemory = 5,
  culaFeatureNotImplemented = 6,
  culaArgumentError = 7, /* the info is the argument's position, from 1 */
  culaDataError = 8,     /* the info is LAPACK's */
  culaBlasError = 9,
  culaRuntimeError = 10,
  culaBadStorageFormat = 11,
  culaInvalidReferenceHandle = 12,
  culaUnspecifiedError = 13
} culaStatus;
/* NOLINTEND(modernize-use-using,performance-enum-size) */

/* Starts the device. Any thread may then make calls, until each thread that initialised has shut
   down. Either may be called again, and culaShutdown without culaInitialize. */
culaStatus culaInitialize(void);
void culaShutdown(void);
/* Gives back idle working memory. */
void culaFreeBuffers(void);

/* Of this thread's latest call that returned a status, other than those which describe one. */
culaStatus culaGetLastStatus(void);
culaInfo culaGetErrorInfo(void);

/* A description, and the enumerator's name. Neither is ever null. */
const char* culaGetStatusString(culaStatus status);
const char* culaGetStatusAsString(culaStatus status);
/* The text is cut to fit, and always terminated. */
culaStatus culaGetErrorInfoString(culaStatus status, culaInfo info, char* buf, int bufsize);

/* Each is 1000 times a major version. A runtime or driver version is the minimum where there is a
   device, and 0 where there is none. */
culaVersion culaGetVersion(void);
culaVersion culaGetCudaMinimumVersion(void);
culaVersion culaGetCudaRuntimeVersion(void);
culaVersion culaGetCudaDriverVersion(void);
culaVersion culaGetCublasMinimumVersion(void);
culaVersion culaGetCublasRuntimeVersion(void);

#ifdef __cplusplus
}
#endif

#endif
