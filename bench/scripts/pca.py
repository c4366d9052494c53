import numpy as np
from sklearn.decomposition import PCA

samples = np.load("samples.npy")
pca = PCA(n_components=10, svd_solver="full").fit(samples)
print(pca.explained_variance_ratio_.sum(), np.abs(pca.components_[0]).sum())
