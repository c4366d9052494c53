import numpy as np

a = np.load("a.npy")
print(np.trace(a @ a))
