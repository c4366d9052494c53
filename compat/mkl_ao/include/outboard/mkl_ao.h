/* The control calls of MKL's Automatic Offload. Link with -loutboard_mkl_ao, before the BLAS.
   A program that keeps a real MKL's mkl.h includes this after it. */
#ifndef OUTBOARD_MKL_AO_H
#define OUTBOARD_MKL_AO_H

/* An MKL that is old enough has declared all of this. */
#ifndef MKL_MIC_AUTO_WORKDIVISION

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using,performance-enum-size): this is C */
typedef enum MKL_MIC_TARGET_TYPE {
  MKL_TARGET_NONE = 0,
  MKL_TARGET_HOST = 1,
  MKL_TARGET_MIC = 2
} MKL_MIC_TARGET_TYPE;
/* NOLINTEND(modernize-use-using,performance-enum-size) */

#define MKL_MIC_DEFAULT_TARGET_TYPE MKL_TARGET_MIC
#define MKL_MIC_DEFAULT_TARGET_NUMBER 0

#define MKL_MIC_AUTO_WORKDIVISION (-1.0)
#define MKL_MPI_PPN (-1.0)

#define MKL_MIC_DEFAULT_FLAGS 0
#define MKL_MIC_DISABLE_HOST_FALLBACK 1

#define MKL_MIC_REGISTRATION_DISABLE 0
#define MKL_MIC_REGISTRATION_ENABLE 1

/* The status of a thread's latest BLAS or LAPACK call. A negative one means no valid result. */
#define MKL_MIC_SUCCESS 0
#define MKL_MIC_NOT_IMPL 1
#define MKL_MIC_HOST_FALLBACK 2
#define MKL_MIC_DISABLED 3
#define MKL_MIC_FAILED (-1)
#define MKL_MIC_HOST_FALLBACK_DISABLED (-2)

#pragma GCC visibility push(default)

/* A result is 0 on success and negative on failure, unless it is described. A card's number is
   taken modulo the count, and -1 names the cards together. */
int MKL_MIC_Enable(void);
int MKL_MIC_Disable(void);
/* The number of cards. */
int MKL_MIC_Get_Device_Count(void);

int MKL_MIC_Set_Workdivision(MKL_MIC_TARGET_TYPE target_type, int target_number, double share);
int MKL_MIC_Get_Workdivision(MKL_MIC_TARGET_TYPE target_type, int target_number, double* share);

int MKL_MIC_Set_Max_Memory(MKL_MIC_TARGET_TYPE target_type, int target_number, size_t kilobytes);
int MKL_MIC_Free_Memory(MKL_MIC_TARGET_TYPE target_type, int target_number);
int MKL_MIC_Set_Device_Num_Threads(MKL_MIC_TARGET_TYPE target_type, int target_number, int threads);
int MKL_MIC_Set_Resource_Limit(double fraction);
int MKL_MIC_Get_Resource_Limit(double* fraction);

int MKL_MIC_Get_Meminfo(MKL_MIC_TARGET_TYPE target_type, int target_number, int* total_kilobytes,
                        int* free_kilobytes);
int MKL_MIC_Get_Cpuinfo(MKL_MIC_TARGET_TYPE target_type, int target_number, int* cores,
                        int* threads, double* hertz);

/* The earlier setting. */
int MKL_MIC_Set_Offload_Report(int enabled);
/* The earlier flags. */
int MKL_MIC_Set_Flags(int flags);
/* The flags. */
int MKL_MIC_Get_Flags(void);
/* One of the statuses above. */
int MKL_MIC_Get_Status(void);
void MKL_MIC_Clear_Status(void);

/* Whether mkl_malloc gives page-locked memory while offload is on. */
void mkl_mic_register_memory(int enable);

#pragma GCC visibility pop

#define mkl_mic_enable MKL_MIC_Enable
#define mkl_mic_disable MKL_MIC_Disable
#define mkl_mic_get_device_count MKL_MIC_Get_Device_Count
#define mkl_mic_set_workdivision MKL_MIC_Set_Workdivision
#define mkl_mic_get_workdivision MKL_MIC_Get_Workdivision
#define mkl_mic_set_max_memory MKL_MIC_Set_Max_Memory
#define mkl_mic_free_memory MKL_MIC_Free_Memory
#define mkl_mic_set_device_num_threads MKL_MIC_Set_Device_Num_Threads
#define mkl_mic_set_resource_limit MKL_MIC_Set_Resource_Limit
#define mkl_mic_get_resource_limit MKL_MIC_Get_Resource_Limit
#define mkl_mic_get_meminfo MKL_MIC_Get_Meminfo
#define mkl_mic_get_cpuinfo MKL_MIC_Get_Cpuinfo
#define mkl_mic_set_offload_report MKL_MIC_Set_Offload_Report
#define mkl_mic_set_flags MKL_MIC_Set_Flags
#define mkl_mic_get_flags MKL_MIC_Get_Flags
#define mkl_mic_get_status MKL_MIC_Get_Status
#define mkl_mic_clear_status MKL_MIC_Clear_Status

#ifdef __cplusplus
}
#endif

#endif
#endif
