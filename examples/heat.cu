// Heat spreads through a plate of mixed materials. The time loop has three kinds of waste that are common in
// real programs: it allocates its scratch memory at every step, uploads a table that never changes, and waits
// for the GPU before host work that needs nothing from it.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                                         \
    do {                                                                                    \
        cudaError_t status = (call);                                                        \
        if (status != cudaSuccess) {                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
            exit(1);                                                                        \
        }                                                                                   \
    } while (0)

enum {
    STEEL,
    COPPER
};

const int SIDE = 2048;
const int CELLS = SIDE * SIDE;
const int STEPS = 100;
const int SWEEPS = 8;

__global__ void diffuse(float *next, const float *plate, const unsigned char *materials, float heating)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int cell = blockIdx.y * SIDE + x;
    bool on_edge = x == 0 || x == SIDE - 1 || blockIdx.y == 0 || blockIdx.y == SIDE - 1;
    float around = on_edge ? 0 : plate[cell - 1] + plate[cell + 1] + plate[cell - SIDE] + plate[cell + SIDE];
    float conductivity = materials[cell] == COPPER ? 0.24f : 0.1f;
    next[cell] = on_edge ? heating : plate[cell] + conductivity * (around - 4 * plate[cell]);
}

// The heater's power at one step, from a model that runs on the host.
static float heater_model(int step)
{
    float power = 0;
    for (int term = 1; term <= 25000; term++)
        power += sinf(0.01f * term * step) / term;
    return 100 + 20 * power;
}

int main()
{
    const size_t bytes = CELLS * sizeof(float);
    unsigned char *materials = (unsigned char *)malloc(CELLS);
    float *plate = (float *)malloc(bytes);
    for (int cell = 0; cell < CELLS; cell++)
        materials[cell] = cell / 64 % 3 == 0 ? COPPER : STEEL;

    float *d_plate;
    unsigned char *d_materials;
    CHECK(cudaMalloc(&d_plate, bytes));
    CHECK(cudaMalloc(&d_materials, CELLS));
    CHECK(cudaMemset(d_plate, 0, bytes));

    const dim3 grid(SIDE / 256, SIDE);
    float heating = heater_model(0);
    for (int step = 0; step < STEPS; step++) {
        float *d_scratch;
        CHECK(cudaMalloc(&d_scratch, bytes));
        CHECK(cudaMemcpy(d_materials, materials, CELLS, cudaMemcpyHostToDevice));
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            diffuse<<<grid, 256>>>(d_scratch, d_plate, d_materials, heating);
            diffuse<<<grid, 256>>>(d_plate, d_scratch, d_materials, heating);
        }
        CHECK(cudaDeviceSynchronize());
        heating = heater_model(step + 1);
        CHECK(cudaFree(d_scratch));
    }
    CHECK(cudaMemcpy(plate, d_plate, bytes, cudaMemcpyDeviceToHost));

    double total = 0;
    for (int cell = 0; cell < CELLS; cell++)
        total += plate[cell];
    printf("mean temperature %.6f\n", total / CELLS);
    CHECK(cudaFree(d_materials));
    CHECK(cudaFree(d_plate));
    free(plate);
    free(materials);
    return 0;
}
