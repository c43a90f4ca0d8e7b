// Each request pays for a new context.
#include "common.h"

SCENARIO serve(unsigned request)
{
    unsigned *value;
    CHECK(cudaMalloc(&value, sizeof *value)); //! setup.repeated
    slow_store<<<1, 1>>>(value, request, 100);
    use_and_free(value);
    CHECK(cudaDeviceReset());
}

int main()
{
    REPEAT (request, 4)
        serve(request);
    return finish();
}
