! Calls each control function by address, as a Fortran program does.
program mkl_fortran
  implicit none
  integer, parameter :: n = 160, host = 1, mic = 2
  integer, external :: mkl_mic_enable, mkl_mic_disable, mkl_mic_get_device_count, &
    mkl_mic_set_workdivision, mkl_mic_get_workdivision, mkl_mic_set_max_memory, &
    mkl_mic_free_memory, mkl_mic_set_device_num_threads, mkl_mic_set_resource_limit, &
    mkl_mic_get_resource_limit, mkl_mic_get_meminfo, mkl_mic_get_cpuinfo, &
    mkl_mic_set_offload_report, mkl_mic_set_flags, mkl_mic_get_flags, mkl_mic_get_status
  double precision, external :: dsecnd
  double precision :: a(n, n), c(n, n), value, start
  integer :: first, second

  start = dsecnd()
  a = 1
  if (mkl_mic_enable() /= 0) stop 1
  if (mkl_mic_get_device_count() /= 1) stop 2
  if (mkl_mic_set_workdivision(mic, 0, 0.5d0) /= 0) stop 3
  if (mkl_mic_get_workdivision(mic, 0, value) /= 0) stop 4
  if (value /= 0.5d0) stop 5
  if (mkl_mic_set_max_memory(mic, 0, 65536_8) /= 0) stop 6
  if (mkl_mic_set_device_num_threads(mic, 0, 240) /= 0) stop 7
  if (mkl_mic_set_resource_limit(0.25d0) /= 0) stop 8
  if (mkl_mic_get_resource_limit(value) /= 0) stop 9
  if (value /= 0.25d0) stop 10
  if (mkl_mic_get_meminfo(mic, 0, first, second) /= 0) stop 11
  if (first < second .or. second < 1) stop 12
  if (mkl_mic_get_cpuinfo(host, 0, first, second, value) /= 0) stop 13
  if (mkl_mic_set_offload_report(1) /= 0) stop 14
  if (mkl_mic_set_flags(1) /= 0) stop 15
  if (mkl_mic_get_flags() /= 1) stop 16
  call mkl_mic_register_memory(0)
  call dgemm('N', 'N', n, n, n, 1d0, a, n, a, n, 0d0, c, n)
  if (mkl_mic_get_status() /= 0 .or. any(c /= n)) stop 17
  if (mkl_mic_free_memory(mic, 0) /= 0) stop 18
  if (mkl_mic_disable() /= 0) stop 19
  call dgemm('N', 'N', n, n, n, 1d0, a, n, a, n, 0d0, c, n)
  if (mkl_mic_get_status() /= 3) stop 20
  call mkl_mic_clear_status()
  if (mkl_mic_get_status() /= 0) stop 21
  if (dsecnd() <= start) stop 22
end program
