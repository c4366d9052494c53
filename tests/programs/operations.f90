! Multiplies, solves and factors through BLAS and LAPACK, and prints the largest relative residual.
! With -fdefault-integer-8 it suits a library that has 64-bit integers.
program operations
  implicit none
  integer, parameter :: n = 150
  double precision :: a(n, n), s(n, n), f(n, n), vt(n, n), u(n, n), x(n), y(n), w(n), work(8 * n * n)
  double precision :: worst = 0
  integer :: pivots(n), integers(8 * n), info, i

  call random_number(a)
  call random_number(x)
  do i = 1, n
    a(i, i) = a(i, i) + n
  end do
  s = a + transpose(a)

  call dgemm('N', 'N', n, n, n, 1d0, a, n, s, n, 0d0, f, n)
  info = 0
  call check(times(f, x), times(a, times(s, x)))

  f = a
  y = times(a, x)
  call dgesv(n, 1, f, n, pivots, y, n, info)
  call check(y, x)
  ! The host reads the pivots that the device wrote, in the program's width.
  y = times(a, x)
  call dlaswp(1, y, n, 1, n, pivots, 1)
  call dtrsv('L', 'N', 'U', n, f, n, y, 1)
  call dtrsv('U', 'N', 'N', n, f, n, y, 1)
  call check(y, x)

  f = s
  y = times(s, x)
  call dposv('L', n, 1, f, n, y, n, info)
  call check(y, x)

  f = s
  call dsyevd('V', 'U', n, f, n, w, work, size(work), integers, size(integers), info)
  call check(times(f, w * x), times(s, times(f, x)))

  f = a
  call dgesdd('A', n, n, f, n, w, u, n, vt, n, work, size(work), integers, info)
  call check(times(u, w * times(vt, x)), times(a, x))

  print '(es10.3)', worst

contains

  function times(matrix, vector)
    double precision, intent(in) :: matrix(n, n), vector(n)
    double precision :: times(n)
    times = matmul(matrix, vector)
  end function

  subroutine check(actual, expected)
    double precision, intent(in) :: actual(n), expected(n)
    double precision :: residual
    residual = norm2(actual - expected) / norm2(expected)
    if (info /= 0 .or. .not. residual < 1) error stop 'a routine failed'
    worst = max(worst, residual)
  end subroutine

end program
