"""Calls of every kind, each checked by products with a random vector, which stay on the host."""

import client
import numpy as np
import outboard
import scipy.linalg
import scipy.sparse


class Case:
    """Draws the operands of one call."""

    def __init__(self, random, largest):
        self.random = random
        self.dtype = np.dtype(random.choice(list("fdFD")))
        self.m, self.n, self.k = (int(largest ** random.uniform(0.3, 1)) for _ in range(3))

    def __str__(self):
        return f"{self.dtype} {self.m} x {self.n} x {self.k}"

    def array(self, *shape):
        real = self.dtype.char.lower()
        size = np.prod(shape) * self.dtype.itemsize // np.dtype(real).itemsize
        flat = (self.random.random(size, real) - 0.5).view(self.dtype)
        return flat.reshape(shape, order=self.random.choice(["C", "F"]))

    def hermitian(self, shift=0):
        a = self.array(self.n, self.n)
        return a + a.conj().T + np.eye(self.n, dtype=self.dtype) * (shift * self.n**0.5)

    def check(self, left, right):
        """That two products of matrices are equal, to within roundings of their terms."""

        def applied(factors):
            value, spread = x, abs(x) ** 2
            for factor in reversed(factors):
                value, spread = times(factor, value), times(abs(factor) ** 2, spread)
            return value, np.sqrt(spread.max())

        x = self.array(left[-1].shape[1]) + 0.6
        (first, scale), (second, other_scale) = applied(left), applied(right)
        roundings = 50 * max(self.m, self.n, self.k) ** 0.5 * np.finfo(self.dtype).eps
        error = abs(first - second).max() / max(scale, other_scale)
        assert error <= roundings, f"the error is {error}"


def times(matrix, vector):
    return np.einsum("ij,j->i", matrix, vector)


def product(case):
    a, b = case.array(case.m, case.k), case.array(case.k, case.n)
    case.check([a @ b], [a, b])


def pooled_product(case):
    """Its arrays are large enough for the array pool."""
    case.k = case.n = 8
    case.m = int(2**22 / (8 * case.dtype.itemsize) * case.random.uniform(1.01, 1.5))
    product(case)


def gram(case):
    a = case.array(case.m, case.k)
    case.check([a @ a.T], [a, a.T])


def pinned_product(case):
    a, b = case.array(case.m, case.k), outboard.pinned_empty((case.k, case.n), case.dtype)
    b[:] = case.array(case.k, case.n)
    case.check([np.matmul(a, b, out=outboard.pinned_empty((case.m, case.n), case.dtype))], [a, b])


def resident_product(case):
    case.dtype, (m, n, k) = np.dtype(float), (case.m, case.n, case.k)
    a, b = np.asfortranarray(case.array(m, k)), np.asfortranarray(case.array(k, n))
    c = np.zeros(1, np.int64)
    if refusal := client.status("allocate", client.RESIDENT, 8 * m * n, c):
        assert refusal == client.OUT_OF_MEMORY, client.message()
        return
    outcome = client.status("dgemm", "N", "N", m, n, k, 1.0, a, m, b, k, 0.0, c.item(), m)
    assert outcome in (0, client.OUT_OF_MEMORY), client.message()
    if outcome == 0:
        case.check([client.fetched(c.item(), (m, n))], [a, b])
    client.call("free", c.item())


def triangular(case):
    a, b = np.tril(case.hermitian(4)), case.array(case.n, case.m)
    case.check([a, scipy.linalg.get_blas_funcs("trsm", [a])(1, a, b, lower=True)], [b])


def solve(case):
    a, b = case.array(case.n, case.n), case.array(case.n, case.m)
    case.check([a, np.linalg.solve(a, b)], [b])


def singular(case):
    a = case.array(case.n, case.n)
    a[:, case.n // 2] = 0
    assert np.linalg.slogdet(a)[0] == 0


def cholesky(case):
    a = case.hermitian(4)
    factor = scipy.linalg.cholesky(a)
    case.check([factor.conj().T, factor], [a])


def qr(case):
    a = case.array(case.m, case.n)
    case.check(np.linalg.qr(a), [a])


def eigh(case):
    a = case.hermitian()
    values, vectors = np.linalg.eigh(a)
    case.check([vectors * values, vectors.conj().T], [a])


def svd(case):
    a = case.array(case.m, 1 + case.n // 2)
    u, values, vh = np.linalg.svd(a, full_matrices=False)
    case.check([u * values, vh], [a])


def sparse(case):
    a = case.array(case.m, case.n)
    a[abs(a) < 0.45] = 0
    x = case.array(case.n, 3)
    case.check([outboard.sparse.operator(scipy.sparse.csr_array(a)) @ x], [a, x])


def give_back(_case):
    """So that the next call has to find its memory anew."""
    client.call("free_cached_memory", client.ALL)


ON_HOST_ARRAYS = [
    product,
    gram,
    pinned_product,
    triangular,
    solve,
    singular,
    cholesky,
    qr,
    eigh,
    svd,
]
ALL = [*ON_HOST_ARRAYS, product, pooled_product, resident_product, sparse, give_back]
