// Each call allocates a device buffer, gives it the same table, and frees it.
#include "case.h"
enum { CELLS = 1 << 18, BYTES = CELLS * sizeof(unsigned) };
__global__ void survey(unsigned *sum, const unsigned *terrain, int level) { *sum = *sum * 31 + terrain[level]; }
static void query(unsigned *d_sum, const unsigned *terrain, int level)
{
    unsigned *d_terrain;
    CHECK(cudaMalloc(&d_terrain, BYTES));
    CHECK(cudaMemcpy(d_terrain, terrain, BYTES, cudaMemcpyHostToDevice)); // must change
    survey<<<1, 1>>>(d_sum, d_terrain, level);
    CHECK(cudaFree(d_terrain));
}
int main(int argc, char **)
{
    unsigned *d_sum, sum, *terrain = (unsigned *)malloc(BYTES);
    fill(terrain, CELLS, argc);
    CHECK(cudaMalloc(&d_sum, sizeof sum));
    CHECK(cudaMemset(d_sum, 0, sizeof sum));
    for (int level = 0; level < 40; level++)
        query(d_sum, terrain, level);
    CHECK(cudaMemcpy(&sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost));
    printf("%u\n", sum);
}
