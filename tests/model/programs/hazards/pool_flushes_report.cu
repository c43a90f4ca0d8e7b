// An allocation does not wait, so a kernel's line comes after the host's.
#include "case.h"

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
static cudaStream_t new_stream() { cudaStream_t s; CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)); return s; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
static unsigned run(cudaStream_t stream, unsigned *state, unsigned job, bool is_verbose)
{
    unsigned *scratch;
    if (is_verbose)
        report<<<1, 1>>>(state);
    CHECK(cudaMalloc(&scratch, 1 << 20));
    printf("job %u\n", job);
    CHECK(cudaMemsetAsync(scratch, 1, 4, stream));
    solve<<<1, 1, 0, stream>>>(scratch, job);
    CHECK(cudaDeviceSynchronize());
    unsigned result = fetch(scratch);
    CHECK(cudaFree(scratch));
    return result;
}
int main(int argc, char **)
{
    cudaStream_t stream = new_stream();
    unsigned *state = on_device(1);
    for (unsigned job = 0; job < 40; job++)
        printf("%u\n", run(stream, state, job, argc > 1));
}
