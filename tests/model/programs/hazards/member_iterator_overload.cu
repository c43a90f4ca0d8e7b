// A template passes a member's iterators on to an overload for those of a plain vector.
#include "case.h"
#include <vector>
__global__ void step(unsigned *d, unsigned k) { d[0] += k; }
typedef std::vector<unsigned>::iterator Words;
static unsigned checksum(Words first, Words last) { return digest(&*first, last - first); }
template <class Iterator> static unsigned checksum(Iterator first, Iterator last)
{
    unsigned sum = 0;
    for (; first != last; ++first)
        sum += *first;
    return sum;
}
template <class Iterator> static void log_range(Iterator first, Iterator last) { printf("%u\n", checksum(first, last)); }
class Field {
public:
    explicit Field(int size) : host(size) { CHECK(cudaMalloc(&device, size * 4)); CHECK(cudaMemset(device, 0, size * 4)); }
    void advance(unsigned k, bool logs)
    {
        step<<<1, 1>>>(device, k);
        CHECK(cudaMemcpy(host.data(), device, host.size() * 4, cudaMemcpyDeviceToHost));
        printf("%u\n", digest(host.data(), host.size()));
        if (logs)
            log_range(host.begin(), host.end());
    }

private:
    std::vector<unsigned> host;
    unsigned *device;
};
int main(int argc, char **)
{
    Field field(1 << 18);
    for (int i = 0; i < 60; i++)
        field.advance(i, argc > 1);
}
