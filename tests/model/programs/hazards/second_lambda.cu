// One template is given two lambdas of one function.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
static int host[4096];
__global__ void add(int *sum, const int *in) { *sum = *sum * 3 + in[0]; }
template <class Action> static void run(Action action) { action(); }
int main(int argc, char **)
{
    int *in, *sum, result;
    CHECK(cudaMalloc(&in, sizeof host));
    CHECK(cudaMalloc(&sum, 4));
    CHECK(cudaMemset(sum, 0, 4));
    run([] { puts("start"); });
    for (int i = 0; i < 100; i++) {
        CHECK(cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(sum, in);
        if (argc > 1)
            run([] { host[0]++; });
    }
    CHECK(cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
