// One launch takes a class with a copy constructor, so it is captured, after the calls that were noted before it.
#include "steps.cuh"
struct owner {
    unsigned number;
    owner(unsigned given) : number(given) {}
    __host__ __device__ owner(const owner &other) : number(other.number) {}
};
static __global__ void by_owner(unsigned *cell, owner with) { cell[0] = cell[0] * 5 + with.number; }
int main()
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass); // likely changes
        if (step % 5 == 0)
            by_owner<<<1, 1>>>(cell, owner(step)); // likely changes
        mix<<<1, 2>>>(cell, 99);
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // likely changes
    }
    printf("%u\n", value);
}
