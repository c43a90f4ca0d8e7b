// A whole grid is uploaded from its first row, and the loop changes a later field.
#include "case.h"
#include <array>
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[5]; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
struct Cell { std::array<unsigned, 4> position; unsigned kind, mass; };
static Cell cells[1 << 14];
int main(int argc, char **)
{
    unsigned *sum = on_device(1), *d = on_device(6 << 14);
    for (int step = 0; step < 30; step++) {
        CHECK(cudaMemcpy(d, cells[0].position.data(), sizeof cells, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(sum, d);
        if (argc > 1)
            cells[0].mass = step;
    }
    printf("%u\n", fetch(sum));
}
