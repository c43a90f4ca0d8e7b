// Each step needs the last one's value. With arguments, a gain changes half way, and a kernel is added now and then.
#include "steps.cuh"
static unsigned sweep(unsigned *cell, unsigned *other, unsigned gain)
{
    for (int pass = 0; pass < 6; pass++) {
        mix<<<1, 2>>>(other, gain); // must change
        fold<<<1, 1>>>(cell, other); // must change
    }
    unsigned value;
    CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must change
    return value;
}
int main(int argc, char **)
{
    unsigned *cell = new_cell(), *other = new_cell(), gain = 3, value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        mix<<<1, 2>>>(cell, value); // must change
        if (argc > 1 && step == 300)
            gain = 7;
        if (argc > 1 && step % 50 == 49)
            fold<<<1, 1>>>(other, cell);
        value = sweep(cell, other, gain);
        unsigned *last = cell;
        cell = other;
        other = last;
    }
    printf("%u %u\n", value, fetch(other));
}
