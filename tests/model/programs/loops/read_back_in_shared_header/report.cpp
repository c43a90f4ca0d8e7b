#include <stdio.h>
#include "values.cuh"
void report(unsigned value) { printf("%u\n", value); }
