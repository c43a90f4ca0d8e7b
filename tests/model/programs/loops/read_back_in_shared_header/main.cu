// The download is in a header that the host's compiler reads too, which could not launch the kernel that sends the bytes.
#include "steps.cuh"
#include "values.cuh"
int main()
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass); // likely changes
        value = value_of(cell);
    }
    report(value);
}
