#include <cstdlib>

int *table_new(size_t count) { return (int *)calloc(count, sizeof(int)); } // must change
