/* The devices of Outboard's libcula, which are those that OUTBOARD_DEVICE selects, and their
   memory. */
#ifndef OUTBOARD_CULA_DEVICE_H
#define OUTBOARD_CULA_DEVICE_H

#include "cula_status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These three work before culaInitialize. */
culaStatus culaGetDeviceCount(int* num);
/* The text is cut to fit, and always terminated. */
culaStatus culaGetDeviceInfo(int dev, char* buf, int bufsize);
/* For this thread. Gives culaRuntimeError between its culaInitialize and its culaShutdown. */
culaStatus culaSelectDevice(int dev);

culaStatus culaGetExecutingDevice(int* dev);

/* The pitch counts elements, and is the leading dimension of a column-major matrix. */
culaStatus culaGetOptimalPitch(int* pitch, int rows, int cols, int elesize);
culaStatus culaDeviceMalloc(void** mem, int* pitch, int rows, int cols, int elesize);
/* Takes what culaDeviceMalloc gave, or null. */
culaStatus culaDeviceFree(void* mem);

#ifdef __cplusplus
}
#endif

#endif
