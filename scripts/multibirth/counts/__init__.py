"""Records reduced to how many share each covariate pattern and outcome."""
