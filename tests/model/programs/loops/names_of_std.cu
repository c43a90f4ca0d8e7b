// The program has names of its own that more headers of the C++ library would clash with.
#include <iostream>
#include "steps.cuh"
using namespace std;
static unsigned set = 3, map[2] = {1, 2};
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        mix<<<1, 2>>>(cell, set + map[step % 2]);
    }
    printf("%u\n", fetch(cell));
}
