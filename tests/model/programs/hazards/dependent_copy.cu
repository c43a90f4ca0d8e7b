// In the other instance of the template, the statement is no copy.
#include "case.h"
static unsigned *table, *state, weights[4] = {1, 2, 3, 4}, rounds;
__global__ void step(unsigned *s, const unsigned *t) { s[0] = s[0] * 31 + t[1] + 1; }
struct Gpu { void prepare() { CHECK(cudaMemcpy(table, weights, 16, cudaMemcpyHostToDevice)); } void run() { step<<<1, 1>>>(state, table); } };
struct Cpu { void prepare() { rounds++; } void run() { rounds *= 3; } };
int main(int argc, char **)
{
    unsigned result;
    CHECK(cudaMalloc(&table, 16));
    CHECK(cudaMalloc(&state, 4));
    CHECK(cudaMemset(state, 0, 4));
    auto solve = [](auto backend) {
        for (int i = 0; i < 100; i++) {
            backend.prepare();
            backend.run();
        }
    };
    solve(Gpu());
    if (argc > 1)
        solve(Cpu());
    CHECK(cudaMemcpy(&result, state, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", result, rounds);
}
