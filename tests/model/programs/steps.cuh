// Short kernels whose order shows in the result, for the programs in loops/.
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("CUDA error: %s\n", cudaGetErrorString(e_)); exit(1); } } while (0)
enum { STEPS = 600 };
static __global__ void mix(unsigned *cell, unsigned with) { if (blockIdx.x + threadIdx.x == 0) cell[0] = cell[0] * 31 + with; }
static __global__ void fold(unsigned *cell, const unsigned *other) { cell[0] = cell[0] * 17 + other[0]; }
static unsigned *new_cell() { unsigned *cell; CHECK(cudaMalloc(&cell, 16)); CHECK(cudaMemset(cell, 1, 16)); return cell; }
static unsigned fetch(const unsigned *cell)
{
    unsigned value;
    CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}
