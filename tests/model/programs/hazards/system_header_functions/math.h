// A library's header, as one that is found with -isystem.
#pragma once
#pragma GCC system_header

struct Matrix { unsigned *data; };
inline void scale(Matrix &matrix) { matrix.data[1] *= 3; }
