#pragma once
void report(unsigned value);
#if __has_include(<cuda_runtime.h>) // the model gives a .cpp file none
#include <cuda_runtime.h>
inline unsigned value_of(const unsigned *cell)
{
    unsigned value;
    cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost); // must stay
    return value;
}
#endif
