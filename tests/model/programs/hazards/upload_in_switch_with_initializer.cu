// One case of a switch with an initializer uploads, and the code below it may change the table.
#include "case.h"
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N - 1]; }
__global__ void bump(unsigned *d) { d[0] += 3; }
static void setup() { CHECK(cudaMalloc(&device, N * 4)); CHECK(cudaMemset(device, 0, N * 4)); CHECK(cudaMalloc(&sum, 4)); CHECK(cudaMemset(sum, 0, 4)); }
static int report() { unsigned r; CHECK(cudaMemcpy(&r, sum, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
static unsigned table[N];
int main(int argc, char **)
{
    setup();
    for (unsigned round = 0; round < 60; round++) {
        switch (const unsigned op = round / 100; op) {
        case 0:
            CHECK(cudaMemcpy(device, table, sizeof table, cudaMemcpyHostToDevice));
            add<<<1, 1>>>(device, sum);
            break;
        }
        if (argc > 1)
            table[0]++;
    }
    return report();
}
