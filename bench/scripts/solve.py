import numpy as np
import scipy.linalg

x = scipy.linalg.solve(np.load("a.npy"), np.load("b.npy"))
print(np.abs(x).sum())
