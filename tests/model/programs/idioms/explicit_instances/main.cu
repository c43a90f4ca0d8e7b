// The templates are defined and instantiated in a file that never calls them.
#include <cstdio>

#include "solver.h"

int main(int argc, char **)
{
    Grid<int> grid;
    relax(grid.values, 200 * argc);
    printf("%d\n", grid.first());
}
