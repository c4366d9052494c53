! A solve, and the calls that give text.
program cula_fortran
  implicit none
  integer, external :: cula_initialize, cula_cgesv, cula_spotrf, cula_get_error_info
  integer, external :: cula_get_error_info_string, cula_get_device_info, cula_select_device
  complex :: a(2, 2), b(2)
  real :: indefinite(1, 1)
  integer :: pivots(2), status
  character(len=15) :: text

  if (cula_select_device(0) /= 0) error stop 'select'
  if (cula_initialize() /= 0) error stop 'initialize'
  a = reshape([(0, 0), (0, 1), (2, 0), (0, 0)], [2, 2])
  b = [(4, 0), (0, 3)]
  if (cula_cgesv(2, 1, a, 2, pivots, b, 2) /= 0) error stop 'solve'
  if (any(abs(b - [3, 2]) > 1e-6) .or. any(pivots /= 2)) error stop 'solution'

  indefinite = -1
  status = cula_spotrf('U', 1, indefinite, 1)
  if (cula_get_error_info_string(status, cula_get_error_info(), text, 256) /= 0) error stop 'text'
  if (text /= 'Data error (1) ') error stop 'wording'
  if (cula_get_error_info_string(0, 0, text, len(text)) /= 0) error stop 'text'
  if (text /= 'No error') error stop 'blanks'
  if (cula_get_device_info(0, text, 8) /= 0) error stop 'device'
  if (text /= 'Device 0') error stop 'description'
  call cula_shutdown()
end program
