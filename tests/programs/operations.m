% Usage: octave-cli operations.m OPERATION ORDER
% Prints the relative residual of one operation. The checks multiply by vectors alone, which stays
% on the host.
words = argv();
n = str2double(words{2});
randn("state", 1);
a = randn(n) + 3 * sqrt(n) * eye(n);
s = a + a';
tall = randn(2 * n, n);
x = randn(n, 1);
gap = @(actual, expected) max(abs(actual - expected)) / max(abs(expected));

switch words{1}
  case "product"
    residual = gap((a * s) * x, a * (s * x));
  case "gram"
    residual = gap((a' * a) * x, a' * (a * x));
  case "solve"
    residual = gap(a \ (a * x), x);
  case "definite_solve"
    residual = gap(s \ (s * x), x);
  case "inverse"
    residual = gap(inv(a) * (a * x), x);
  case "definite_inverse"
    residual = gap(inv(s) * (s * x), x);
  case "cholesky"
    u = chol(s);
    residual = gap(u' * (u * x), s * x);
  case "qr"
    [q, r] = qr(tall, 0);
    residual = gap(q * (r * x), tall * x);
  case "pivoted_qr"
    [q, r, p] = qr(tall, 0);
    residual = gap(q * (r * x), tall(:, p) * x);
  case "least_squares"
    residual = gap(tall \ (tall * x), x);
  case "symmetric_eigen"
    [v, w] = eig(s);
    residual = gap(s * (v * x), v * (w * x));
  case "eigen"
    [v, w] = eig(a);
    residual = gap(a * (v * x), v * (w * x));
  case "svd"
    [u, d, v] = svd(a);
    residual = gap(u * (d * (v' * x)), a * x);
end
disp(residual);
