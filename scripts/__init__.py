"""What only the project's developers run: bundling, the experiments and the comparison."""
