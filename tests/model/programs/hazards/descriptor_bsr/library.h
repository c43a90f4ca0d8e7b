// Stands for the library.
#pragma GCC system_header
struct cusparseContext; struct cusparseSpMatDescr;
inline int cusparseCreateBsr(cusparseSpMatDescr **m, void *values) { *m = (cusparseSpMatDescr *)values; return 0; }
inline int cusparseSDDMM(cusparseContext *, cusparseSpMatDescr *m) { return cudaMemsetAsync(m, 1, 4, 0); }
