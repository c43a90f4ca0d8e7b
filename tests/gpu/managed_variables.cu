// A kernel shares a variable with the host, and no call names it.
#include "common.h"

static __managed__ unsigned answer;

static __global__ void solve(unsigned value)
{
    linger(500);
    answer = value;
}

int main()
{
    REPEAT (round, ROUNDS) {
        solve<<<1, 1>>>(round);
        CHECK(cudaDeviceSynchronize()); //! unknown unwatched
        use(answer);
        think(500);
    }
    CHECK(cudaDeviceSynchronize());
    return finish();
}
