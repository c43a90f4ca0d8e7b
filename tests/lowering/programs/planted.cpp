// A case for each fault that `--plant` puts into the prover's tree.
#include "cases.h"
#include <numeric>

CASE(destructors) {
struct T { ~T() { poke(cell); } };
void run() { T t; }
}
CASE(hooks) {
void run() { std::accumulate(cell, cell + 2, 0, [](int sum, int item) { return sum + item; }); }
}
CASE(pointers) {
int *where() { return cell; }
void run() { *where() = 4; }
}
