// Arguments that are converted, padded, or too long to note.
#include "steps.cuh"
struct padded { char small; double large; void operator&() const = delete; };
struct table { unsigned items[400]; };
static __global__ void by_padded(unsigned *__restrict__ cell, const padded with, const void *nothing) { cell[0] += with.small + unsigned(with.large) + !nothing; }
static __global__ void by_table(unsigned *cell, table with) { cell[0] = cell[0] * 3 + with.items[399]; }
template <typename Item, int FACTOR> __global__ void by_template(Item *cell, Item with) { cell[0] = cell[0] * FACTOR + with; }
static __global__ void idle() {}
int main(int argc, char **)
{
    static table large;
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        large.items[399] = argc > 1 ? step : 1;
        for (int pass = 0; pass < 5; pass++) {
            by_padded<<<1, 1>>>(cell, {char(pass), 2.5}, 0); // must change
            by_template<unsigned, 7><<<dim3(1, 1), 1>>>(cell, 1.5 * pass); // must change
            idle<<<1, 1>>>(); // must change
        }
        if (step % 10 == 0)
            by_table<<<1, 1>>>(cell, large); // must change
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must change
    }
    printf("%u\n", value);
}
