// An exception leaves the loop, past an object that looks at the result as it goes.
#include "steps.cuh"
struct Witness {
    unsigned *cell;
    bool speaks;
    ~Witness()
    {
        if (speaks)
            printf("%u\n", fetch(cell));
    }
};
static void run(unsigned *cell, unsigned last)
{
    for (unsigned step = 0; step < STEPS; step++) {
        Witness witness = {cell, step == last};
        mix<<<1, 2>>>(cell, step); // must change
        if (step >= last)
            throw step;
    }
}
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    try {
        run(cell, argc > 1 ? 333 : STEPS);
    } catch (unsigned) {
    }
    printf("%u\n", fetch(cell));
}
