// A simulation writes its energies to a file at every other step.
#include "case.h"
struct Energies { double kinetic, potential; };
__global__ void integrate(double *s, double dt) { s[1] -= dt * s[0]; s[0] += dt * s[1]; }
__global__ void energies(const double *s, Energies *e) { e->kinetic = s[1] * s[1] / 2; e->potential = s[0] * s[0] / 2; }
static void run(double *d_s, Energies *d_e, int steps, double dt, FILE *out)
{
    double t = 0;
    for (int step = 1; step <= steps; step++) {
        integrate<<<1, 1>>>(d_s, dt);
        t += dt;
        if (step % 2 == 0) {
            Energies e;
            energies<<<1, 1>>>(d_s, d_e);
            CHECK(cudaMemcpy(&e, d_e, sizeof(Energies), cudaMemcpyDeviceToHost)); // likely changes
            double total = e.kinetic + e.potential;
            fprintf(out, "%6d %8.3f %12.8f %12.8f\n", step, t, e.kinetic, total);
        }
    }
}
int main(int argc, char **argv)
{
    double s[2] = {1, 0}, *d_s;
    Energies *d_e;
    CHECK(cudaMalloc(&d_s, sizeof s));
    CHECK(cudaMalloc(&d_e, sizeof *d_e));
    CHECK(cudaMemcpy(d_s, s, sizeof s, cudaMemcpyHostToDevice));
    run(d_s, d_e, 401 * argc, 0.01, stdout);
    CHECK(cudaMemcpy(s, d_s, sizeof s, cudaMemcpyDeviceToHost));
    printf("%f\n", s[0]);
}
