import numpy as np
from sklearn.kernel_ridge import KernelRidge

kernel, targets = np.load("kernel.npy"), np.load("targets.npy")
model = KernelRidge(alpha=0.1, kernel="precomputed").fit(kernel, targets)
print(np.abs(model.dual_coef_).sum(), np.abs(model.predict(kernel[:100])).sum())
