// Each stage has a timer that the build may switch on, so only --likely can keep the stages in one graph.
#include "steps.cuh"
#ifdef WITH_TIMERS
#define TIMER(name) start_timer(name)
#else
#define TIMER(name) do { } while (0)
#endif
static void stage(unsigned *cell, unsigned with)
{
    TIMER("stage");
    mix<<<1, 2>>>(cell, with); // likely changes
}
int main()
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            stage(cell, pass);
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // likely changes
    }
    printf("%u\n", value);
}
