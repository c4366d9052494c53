! Solves a system on a row of processes, and prints ScaLAPACK's usual scaled residual.
program scalapack_solve
  implicit none
  integer, parameter :: n = 400, block = 64
  integer, external :: numroc
  double precision, external :: pdlange
  double precision, allocatable :: a(:, :), factors(:, :), b(:, :), x(:, :), work(:)
  integer :: rank, ranks, context, rows, columns, row, column, info, of_a(9), of_b(9), i, seeds
  integer :: pivots(n + block)
  double precision :: residual

  call blacs_pinfo(rank, ranks)
  call sl_init(context, 1, ranks)
  call blacs_gridinfo(context, rows, columns, row, column)
  call descinit(of_a, n, n, block, block, 0, 0, context, n, info)
  call descinit(of_b, n, 1, block, block, 0, 0, context, n, info)
  allocate (a(n, numroc(n, block, column, 0, columns)), b(n, 1), work(n))
  call random_seed(size=seeds)
  call random_seed(put=[(1000 * rank + i, i=1, seeds)])
  call random_number(a)
  call random_number(b)

  factors = a
  x = b
  call pdgesv(n, 1, factors, 1, 1, of_a, pivots, x, 1, 1, of_b, info)
  if (info /= 0) error stop 'pdgesv failed'

  call pdgemv('N', n, n, 1d0, a, 1, 1, of_a, x, 1, 1, of_b, 1, -1d0, b, 1, 1, of_b, 1)
  residual = pdlange('F', n, 1, b, 1, 1, of_b, work) / pdlange('F', n, 1, x, 1, 1, of_b, work) &
             / (pdlange('F', n, n, a, 1, 1, of_a, work) * n * epsilon(1d0))
  if (rank == 0) print '(es10.3)', residual
  call blacs_exit(0)
end program
