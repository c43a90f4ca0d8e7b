// Given an argument, a writer thread saves each download. A pipe tells it when, and another tells when it is done.
#include "case.h"
#include <thread>
#include <unistd.h>

enum { N = 1 << 13 };
static unsigned *field, saved;
static int ready[2], done[2];

__global__ void advance(unsigned *field, int n)
{
    EACH(i, n) field[i] = field[i] * 31 + i + 1;
}

static void save_frames()
{
    for (char token; read(ready[0], &token, 1) == 1;) {
        saved = saved * 31 + field[N / 2];
        if (write(done[1], &token, 1) != 1)
            exit(1);
    }
}

int main(int argc, char **)
{
    unsigned *d_field;
    char token = 0;
    field = (unsigned *)calloc(N, sizeof *field);
    if (pipe(ready) != 0 || pipe(done) != 0)
        return 1;
    std::thread writer(save_frames);
    double begun = begin_case();
    CHECK(cudaMalloc(&d_field, N * sizeof *field));
    CHECK(cudaMemset(d_field, 0, N * sizeof *field));
    for (unsigned step = 0; step < 100; step++) {
        advance<<<BLOCKS, THREADS>>>(d_field, N);
        CHECK(cudaMemcpy(field, d_field, N * sizeof *field, cudaMemcpyDeviceToHost));
        if (argc > 1 && (write(ready[1], &token, 1) != 1 || read(done[0], &token, 1) != 1))
            exit(1);
    }
    close(ready[1]);
    writer.join();
    return end_case(begun, saved + digest(field, N));
}
