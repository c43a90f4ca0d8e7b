#include <stdlib.h>

int *image_new(size_t pixels) { return (int *)malloc(pixels * sizeof(int)); }

void image_free(int *image) { free(image); }
