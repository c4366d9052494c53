"""Fits a ridge regression on random features by conjugate gradients. Plain NumPy throughout.

Usage: ridge.py [FEATURES]
"""

import sys
import time

import numpy as np

features = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
samples, inputs, outputs, steps = 2 * features, 32, features // 4, 12

random = np.random.default_rng(0)
design = np.cos(
    random.standard_normal((samples, inputs)) @ random.standard_normal((inputs, features))
)
truth = random.standard_normal((features, outputs))

start = time.perf_counter()
targets = design @ truth
gram = design.T @ design
gram[np.diag_indices(features)] += 1e-3
residual = design.T @ targets
weights, direction = np.zeros_like(residual), residual.copy()
norms = np.einsum("ij,ij->j", residual, residual)
for _ in range(steps):
    image = gram @ direction
    length = norms / np.einsum("ij,ij->j", direction, image)
    weights += length * direction
    residual -= length * image
    norms, previous = np.einsum("ij,ij->j", residual, residual), norms
    direction *= norms / previous
    direction += residual
error = np.linalg.norm(design @ weights - targets) / np.linalg.norm(targets)

print(f"{samples} x {features}: relative error {error:.6e} in {time.perf_counter() - start:.2f} s")
