# Usage: julia operations.jl OPERATION ORDER
# Prints the relative residual of one operation. The checks multiply by vectors alone, which stays
# on the host.
using LinearAlgebra, Random

n = parse(Int, ARGS[2])
Random.seed!(1)
a = randn(n, n) + 3sqrt(n) * I
s = a + a'
tall = randn(2n, n)
x = randn(n)
gap(actual, expected) = maximum(abs, actual - expected) / maximum(abs, expected)
check_eigen(m, f) = gap(m * (f.vectors * x), f.vectors * (f.values .* x))

operations = Dict(
    "product" => () -> gap((a * s) * x, a * (s * x)),
    "gram" => () -> gap((a' * a) * x, a' * (a * x)),
    "solve" => () -> gap(a \ (a * x), x),
    "definite_solve" => () -> gap(cholesky(s) \ (s * x), x),
    "symmetric_solve" => () -> gap(bunchkaufman(s) \ (s * x), x),
    "inverse" => () -> gap(inv(a) * (a * x), x),
    "cholesky" => () -> (u = Matrix(cholesky(s).U); gap(u' * (u * x), s * x)),
    "qr" => () -> (f = qr(tall); gap(Matrix(f.Q) * (f.R * x), tall * x)),
    "least_squares" => () -> gap(tall \ (tall * x), x),
    "least_squares_by_qr" => () -> gap(qr(tall) \ (tall * x), x),
    "symmetric_eigen" => () -> check_eigen(s, eigen(s)),
    "eigen" => () -> check_eigen(a, eigen(a)),
    "svd" => () -> (f = svd(a); gap(f.U * (f.S .* (f.Vt * x)), a * x)),
)
println(operations[ARGS[1]]())
