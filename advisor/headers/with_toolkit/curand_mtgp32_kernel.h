// Clang's CUDA wrapper includes this header, which a toolkit from conda or pip has only with cuRAND.
