"""A model of CUDA for tests. README.md describes it."""
