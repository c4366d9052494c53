import numpy as np
import torch

a, b = torch.from_numpy(np.load("a.npy")), torch.from_numpy(np.load("b.npy"))
order = len(a)
gram = a @ a.T
gram.diagonal().add_(order)
weights = torch.linalg.solve(gram, a)
whitened = torch.linalg.solve_triangular(torch.linalg.cholesky(gram), b[:, None], upper=False)
values, vectors = torch.linalg.eigh(gram[: order // 2, : order // 2])
blocks = a.reshape(16, order // 4, order // 4)
products = torch.bmm(blocks, blocks)
print(*(float(each.norm()) for each in (weights, whitened, values, products)))
