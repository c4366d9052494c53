import numpy as np
import scipy.linalg

values, vectors = scipy.linalg.eigh(np.load("kernel.npy"))
print(values[-10:].sum(), np.abs(vectors[:, -1]).sum())
