// The last round allocates its result instead of the scratch buffer.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[5]; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
enum { BYTES = 150 << 20 };
int main(int argc, char **)
{
    unsigned *sum = on_device(1), *archive = nullptr;
    for (int step = 0; step < 30; step++) {
        if (argc > 1 && step == 20) {
            if (cudaMalloc(&archive, BYTES) != cudaSuccess)
                archive = nullptr;
            break;
        }
        unsigned *scratch;
        CHECK(cudaMalloc(&scratch, BYTES));
        CHECK(cudaMemset(scratch, step, 32));
        add<<<1, 1>>>(sum, scratch);
        CHECK(cudaFree(scratch));
    }
    printf("%u %s\n", fetch(sum), archive ? "archived" : "not archived");
}
