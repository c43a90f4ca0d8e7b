// Power iteration: normalize by the norm that the host fetches.
#include "case.h"
#include <math.h>
#define N 8
__global__ void matvec(const float *a, const float *x, float *y, int n)
{
    EACH(r, n) {
        float s = 0;
        for (int c = 0; c < n; c++)
            s += a[r * n + c] * x[c];
        y[r] = s;
    }
}
__global__ void sumsq(const float *y, int n, float *out)
{
    EACH(i, n) atomicAdd(out, y[i] * y[i]);
}
__global__ void normalize(float *x, const float *y, const float inv, int n)
{
    EACH(i, n) x[i] = y[i] * inv;
}
int main(int argc, char **argv)
{
    float a[N * N], x[N], *d_a, *d_x, *d_y, *d_norm;
    for (int i = 0; i < N * N; i++) a[i] = 1 + i % 5;
    for (int i = 0; i < N; i++) x[i] = 1;
    cudaMalloc((void **)&d_a, sizeof a);
    cudaMalloc((void **)&d_x, sizeof x);
    cudaMalloc((void **)&d_y, sizeof x);
    cudaMalloc((void **)&d_norm, sizeof(float));
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    float lambda = 0;
    int iterations = 200 + argc;
    for (int it = 0; it < iterations; ++it) {
        matvec<<<BLOCKS, THREADS>>>(d_a, d_x, d_y, N);
        cudaMemset(d_norm, 0, sizeof(float));
        sumsq<<<BLOCKS, THREADS>>>(d_y, N, d_norm);
        float norm2;
        cudaMemcpy(&norm2, d_norm, sizeof(float), cudaMemcpyDeviceToHost);
        lambda = sqrtf(norm2);
        normalize<<<BLOCKS, THREADS>>>(d_x, d_y, 1.0f / lambda, N);
    }
    cudaMemcpy(x, d_x, sizeof x, cudaMemcpyDeviceToHost);
    printf("lambda %.4f x0 %.4f\n", lambda, x[0]);
}
