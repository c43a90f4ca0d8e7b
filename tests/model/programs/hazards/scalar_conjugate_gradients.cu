// Conjugate gradients with hand-written kernels.
#include "case.h"
__global__ void apply(int n, const double *p, double *q) { EACH(i, n) q[i] = 2.001 * p[i] - (i ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0); }
__global__ void dot(int n, const double *a, const double *b, double *out)
{
    double s = 0;
    for (int i = 0; i < n; i++) s += a[i] * b[i];
    *out = s;
}
__global__ void axpy(int n, double a, const double *x, double *y)
{
    EACH(i, n) y[i] += a * x[i];
}
__global__ void xpby(int n, const double *x, double b, double *y) { EACH(i, n) y[i] = x[i] + b * y[i]; }
int main(int argc, char **argv)
{
    const int n = 200;
    double h[n], *x, *r, *p, *q, *s;
    for (int i = 0; i < n; i++) h[i] = i % 7;
    CHECK(cudaMalloc(&x, sizeof h)); CHECK(cudaMalloc(&r, sizeof h)); CHECK(cudaMalloc(&p, sizeof h));
    CHECK(cudaMalloc(&q, sizeof h)); CHECK(cudaMalloc(&s, 8));
    CHECK(cudaMemset(x, 0, sizeof h));
    CHECK(cudaMemcpy(r, h, sizeof h, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(p, h, sizeof h, cudaMemcpyHostToDevice));
    double rr, rr_new, pq;
    dot<<<1, 1>>>(n, r, r, s);
    CHECK(cudaMemcpy(&rr, s, sizeof rr, cudaMemcpyDeviceToHost));
    int k = 0;
    while (rr > 1e-12 * argc && k < 400) {
        apply<<<BLOCKS, THREADS>>>(n, p, q);
        dot<<<1, 1>>>(n, p, q, s);
        CHECK(cudaMemcpy(&pq, s, sizeof pq, cudaMemcpyDeviceToHost));
        const double alpha = rr / pq;
        axpy<<<BLOCKS, THREADS>>>(n, alpha, p, x);
        axpy<<<BLOCKS, THREADS>>>(n, -alpha, q, r);
        dot<<<1, 1>>>(n, r, r, s);
        CHECK(cudaMemcpy(&rr_new, s, sizeof rr_new, cudaMemcpyDeviceToHost));
        xpby<<<BLOCKS, THREADS>>>(n, r, rr_new / rr, p);
        rr = rr_new;
        k++;
    }
    CHECK(cudaMemcpy(h, x, sizeof h, cudaMemcpyDeviceToHost));
    printf("%d %g %g\n", k, rr, h[9]);
}
