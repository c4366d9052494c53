import numpy as np
import scipy.linalg

random = np.random.default_rng(1)
total = 0.0
for _ in range(3000):
    a = random.standard_normal((12, 12))
    gram = a @ a.T + np.eye(12)
    total += np.linalg.solve(gram, a[0])[0] + scipy.linalg.solve(gram, a[1])[0]
    total += np.linalg.eigvalsh(gram)[0] + scipy.linalg.cholesky(gram)[0, 0]
print(total)
