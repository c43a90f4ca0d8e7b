// The time step comes from the largest speed.
#include "case.h"
#include <algorithm>
#include <cmath>
struct Config { double cfl, dx, longest; int cells, steps; };
__global__ void max_speed(const double *u, int n, double *m)
{
    *m = 0;
    for (int i = 0; i < n; i++) *m = fmax(*m, fabs(u[i]));
}
__global__ void advance(double *u, int n, double dt, double dx)
{
    EACH(i, n) u[i] -= dt / dx * u[i] * 0.01;
}
double simulate(const Config &config, double *d_u, double *d_max)
{
    double time = 0, h_max;
    for (int s = 0; s < config.steps; s++) {
        max_speed<<<1, 1>>>(d_u, config.cells, d_max);
        CHECK(cudaMemcpy(&h_max, d_max, sizeof(double), cudaMemcpyDeviceToHost));
        const double dt = std::min(config.cfl * config.dx / h_max, config.longest);
        advance<<<(config.cells + 1) / 2, 2>>>(d_u, config.cells, dt, config.dx);
        CHECK(cudaPeekAtLastError());
        time += dt;
    }
    return time;
}
int main(int argc, char **argv)
{
    Config config = {0.5, 0.1, 0.04, 4, 150 * argc};
    double u[4] = {1, -3, 2, 0}, *d_u, *d_max;
    CHECK(cudaMalloc(&d_u, sizeof u));
    CHECK(cudaMalloc(&d_max, 8));
    CHECK(cudaMemcpy(d_u, u, sizeof u, cudaMemcpyHostToDevice));
    double time = simulate(config, d_u, d_max);
    CHECK(cudaMemcpy(u, d_u, sizeof u, cudaMemcpyDeviceToHost));
    printf("%.6f %.6f\n", time, u[1]);
}
