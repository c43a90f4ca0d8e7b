// A case has its own `cell`, which `seed` writes before its `run` and `look` reads afterwards. So the prover has
// to see every way by which `run` reaches the cell, and every function that it calls.
#pragma once

#define CASE(name)                                        \
    namespace name {                                      \
    static int cell[4];                                   \
    static void seed() { cell[0] = 3, cell[1] = 1, cell[2] = 2, cell[3] = 0; } \
    static int look() { return cell[0] + cell[1] + cell[2] + cell[3]; } \
    static void run();                                    \
    static int result = (seed(), run(), look());          \
    }                                                     \
    namespace name

static void poke(int *place) { *place += 1; }

int main() {}
