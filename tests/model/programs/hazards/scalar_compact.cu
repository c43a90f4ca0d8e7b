// Each chunk's survivors are appended at an offset that the host keeps.
#include "case.h"
#include <stdexcept>
#include <vector>
static void check(cudaError_t e) { if (e != cudaSuccess) throw std::runtime_error(cudaGetErrorString(e)); }
__global__ void count(int chunk, int *n) { *n = chunk * 7 % 4; }
__global__ void append(int *out, int offset, int n, int chunk) { EACH(i, n) out[offset + i] = chunk; }
int main(int argc, char **argv)
{
    try {
        int chunks = 150 * argc, offset = 0, *d_n, *d_out, *h_n;
        check(cudaMalloc(&d_n, 4));
        check(cudaMallocHost(&h_n, 4));
        check(cudaMalloc(&d_out, chunks * 16));
        for (int c = 0; c < chunks; c++) {
            count<<<1, 1>>>(c, d_n);
            check(cudaMemcpyAsync(h_n, d_n, 4, cudaMemcpyDeviceToHost));
            check(cudaStreamSynchronize(0));
            append<<<1, 2>>>(d_out, offset, *h_n, c);
            offset += *h_n;
        }
        std::vector<unsigned> out(offset);
        check(cudaMemcpy(out.data(), d_out, offset * 4, cudaMemcpyDeviceToHost));
        printf("%d %x\n", offset, digest(out.data(), offset));
    } catch (const std::exception &e) {
        fprintf(stderr, "%s\n", e.what());
        return 1;
    }
}
