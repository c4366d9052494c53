import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

points, targets = np.load("points.npy"), np.load("targets.npy")
model = GaussianProcessRegressor(RBF() + WhiteKernel()).fit(points, targets)
print(model.log_marginal_likelihood_value_)
