"""Usage: python operations.py scipy|sklearn|torch OPERATION ORDER

Prints the relative residual of one operation. The checks multiply by vectors alone, which stays on
the host.
"""

import sys

import numpy as np

n = int(sys.argv[3])
random = np.random.default_rng(1)
a = random.standard_normal((n, n)) + 3 * n**0.5 * np.eye(n)
s = a + a.T
tall = random.standard_normal((2 * n, n))
x = random.standard_normal(n)


def gap(actual, expected):
    return np.abs(np.asarray(actual) - expected).max() / np.abs(expected).max()


def check_factors(matrix, *factors):
    product = x
    for factor in map(np.asarray, reversed(factors)):
        product = factor * product if factor.ndim == 1 else factor @ product
    return gap(product, matrix @ x)


def check_eigen(matrix, values, vectors):
    values, vectors = np.asarray(values), np.asarray(vectors)
    return gap(matrix @ (vectors @ x), vectors @ (values * x))


def check_cholesky(lower):
    return check_factors(s, lower, lower.T)


def scipy_operations():
    from scipy import linalg

    def pivoted_qr():
        q, r, order = linalg.qr(tall, mode="economic", pivoting=True)
        return check_factors(tall[:, order], q, r)

    def generalized_eigen():
        symmetric = tall[:n] + tall[:n].T
        values, vectors = linalg.eigh(symmetric, s)
        return gap(symmetric @ (vectors @ x), s @ (vectors @ (values * x)))

    def least_squares():
        solution, _, rank, _ = linalg.lstsq(tall, tall @ x)
        assert rank == n
        return gap(solution, x)

    def some_eigenvalues():
        values, vectors = linalg.eigh(s, subset_by_index=[0, 2])
        assert len(values) == 3
        return gap(s @ vectors[:, 2], values[2] * vectors[:, 2])

    return {
        "product": lambda: gap((a @ s) @ x, a @ (s @ x)),
        "gram": lambda: gap((a.T @ a) @ x, a.T @ (a @ x)),
        "solve": lambda: gap(linalg.solve(a, a @ x), x),
        "definite_solve": lambda: gap(linalg.solve(s, s @ x, assume_a="pos"), x),
        "symmetric_solve": lambda: gap(linalg.solve(s, s @ x, assume_a="sym"), x),
        "inverse": lambda: gap(linalg.inv(a) @ (a @ x), x),
        "cholesky": lambda: check_cholesky(linalg.cholesky(s, lower=True)),
        "qr": lambda: check_factors(tall, *linalg.qr(tall, mode="economic")),
        "pivoted_qr": pivoted_qr,
        "least_squares": least_squares,
        "some_eigenvalues": some_eigenvalues,
        "symmetric_eigen": lambda: check_eigen(s, *linalg.eigh(s)),
        "generalized_eigen": generalized_eigen,
        "eigen": lambda: check_eigen(a, *linalg.eig(a)),
        "svd": lambda: check_factors(a, *linalg.svd(a)),
    }


def sklearn_operations():
    from sklearn import decomposition, gaussian_process, kernel_ridge, linear_model

    def pca(solver):
        model = decomposition.PCA(svd_solver=solver).fit(tall)
        centred = tall - tall.mean(axis=0)
        axes, variances = model.components_.T, model.explained_variance_
        return gap(centred.T @ (centred @ (axes @ x)) / (2 * n - 1), axes @ (variances * x))

    def ridge():
        y = tall @ x
        weights = linear_model.Ridge(alpha=2, fit_intercept=False).fit(tall, y).coef_
        return gap(tall.T @ (tall @ weights) + 2 * weights, tall.T @ y)

    def kernel_ridge_fit():
        weights = kernel_ridge.KernelRidge(alpha=2, kernel="precomputed").fit(s, x).dual_coef_
        return gap(s @ weights + 2 * weights, x)

    def gaussian_process_fit():
        points = tall[:n, :3]
        model = gaussian_process.GaussianProcessRegressor(alpha=0.5, optimizer=None).fit(points, x)
        return gap(model.kernel_(points) @ model.alpha_ + 0.5 * model.alpha_, x)

    return {
        "pca": lambda: pca("full"),
        "pca_by_covariance": lambda: pca("covariance_eigh"),
        "ridge": ridge,
        "kernel_ridge": kernel_ridge_fit,
        "regression": lambda: gap(linear_model.LinearRegression().fit(tall, tall @ x).coef_, x),
        "gaussian_process": gaussian_process_fit,
    }


def torch_operations():
    import torch
    from torch import from_numpy as tensor
    from torch import linalg

    def batched_product():
        pair = tensor(np.stack([a, s]))
        first, second = torch.bmm(pair, pair.flip(0)).numpy()
        return max(gap(first @ x, a @ (s @ x)), gap(second @ x, s @ (a @ x)))

    def gradient():
        weights = tensor(a).requires_grad_()
        torch.nn.functional.linear(tensor(tall), weights).square().sum().backward()
        return gap(weights.grad.numpy() @ x, 2 * a @ (tall.T @ (tall @ x)))

    def least_squares(**driver):
        return gap(linalg.lstsq(tensor(tall), tensor(tall @ x)[:, None], **driver)[0][:, 0], x)

    return {
        "product": lambda: gap((tensor(a) @ tensor(s)).numpy() @ x, a @ (s @ x)),
        "batched_product": batched_product,
        "gradient": gradient,
        "solve": lambda: gap(linalg.solve(tensor(a), tensor(a @ x)), x),
        "inverse": lambda: gap(linalg.inv(tensor(a)).numpy() @ (a @ x), x),
        "cholesky": lambda: check_cholesky(linalg.cholesky(tensor(s))),
        "qr": lambda: check_factors(tall, *linalg.qr(tensor(tall))),
        "least_squares": least_squares,
        "least_squares_by_qr": lambda: least_squares(driver="gels"),
        "symmetric_eigen": lambda: check_eigen(s, *linalg.eigh(tensor(s))),
        "eigen": lambda: check_eigen(a, *linalg.eig(tensor(a))),
        "svd": lambda: check_factors(a, *linalg.svd(tensor(a))),
    }


packages = {"scipy": scipy_operations, "sklearn": sklearn_operations, "torch": torch_operations}
print(packages[sys.argv[1]]()[sys.argv[2]]())
