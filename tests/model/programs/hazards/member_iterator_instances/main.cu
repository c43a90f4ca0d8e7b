// A member's iterators go to a template that another file instantiates for plain vectors only.
#include "case.h"
#include <vector>
#include "stats.h"
__global__ void step(unsigned *d, unsigned k) { d[0] += k; }
class Field {
public:
    explicit Field(int size) : host(size) { CHECK(cudaMalloc(&device, size * 4)); CHECK(cudaMemset(device, 0, size * 4)); }
    unsigned advance(unsigned k)
    {
        step<<<1, 1>>>(device, k);
        CHECK(cudaMemcpy(host.data(), device, host.size() * 4, cudaMemcpyDeviceToHost));
        return total(host.begin(), host.end());
    }

private:
    std::vector<unsigned> host;
    unsigned *device;
};
int main(int argc, char **)
{
    Field field(1 << 18);
    for (int i = 0; i < 60; i++)
        printf("%u\n", field.advance(argc + i));
}
