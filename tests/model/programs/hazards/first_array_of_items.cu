// An array of structs is uploaded by the address of its first coordinate, and another field changes.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static unsigned first_of(const unsigned *d) { unsigned x; CHECK(cudaMemcpy(&x, d, 4, cudaMemcpyDeviceToHost)); return x; }
struct Body { unsigned position[3]; unsigned mass; };
static Body bodies[N / 4];
__global__ void pull(unsigned *a, const Body *b) { a[0] = a[0] * 31 + b[1].mass + b[0].position[0]; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(4);
    Body *d_bodies;
    CHECK(cudaMalloc(&d_bodies, sizeof bodies));
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d_bodies, &bodies[0].position[0], sizeof bodies, cudaMemcpyHostToDevice));
        pull<<<1, 1>>>(d, d_bodies);
        if (other) bodies[1].mass += step;
    }
    return end_case(begun, first_of(d));
}
