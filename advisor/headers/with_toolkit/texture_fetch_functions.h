// Clang's CUDA wrapper includes this header, which the toolkit no longer has.
