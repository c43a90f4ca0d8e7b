#include "steps.cuh"
static unsigned *cell;
extern "C" void start(void) { cell = new_cell(); }
extern "C" void go(unsigned with)
{
    mix<<<1, 2>>>(cell, with); // must change
}
extern "C" unsigned result(void) { return fetch(cell); }
