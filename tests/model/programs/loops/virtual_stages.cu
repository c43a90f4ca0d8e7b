// The launches come through virtual calls, and one stage that was never recorded downloads.
#include "steps.cuh"
#include <memory>
#include <vector>
struct Stage {
    virtual ~Stage() = default;
    virtual void run(unsigned *cell, unsigned step) = 0;
};
struct Mixer : Stage {
    void run(unsigned *cell, unsigned step) override
    {
        mix<<<dim3(1, 1), dim3(2)>>>(cell, step); // must change
    }
};
struct Probe : Stage {
    void run(unsigned *cell, unsigned) override { printf("%u\n", fetch(cell)); }
};
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    std::vector<std::unique_ptr<Stage>> stages;
    for (int i = 0; i < 3; i++)
        stages.push_back(std::make_unique<Mixer>());
    if (argc > 1)
        stages.push_back(std::make_unique<Probe>());
    for (unsigned step = 0; step < STEPS; step++) {
        for (const auto &stage : stages)
            stage->run(cell, step);
    }
    printf("%u\n", fetch(cell));
}
