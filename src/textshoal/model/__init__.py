"""The fitted model: the pipeline that makes it, its file, and the estimator around it."""
