// A class template is assigned a vector, and one of its methods has two lambdas of one signature.
#include "case.h"
#include <functional>
#include <vector>
template <class T> struct Row {
    std::vector<T> items;
    Row &operator=(const std::vector<T> &given) { items = given; return *this; }
    T sum(std::function<T(T)> of) const { T all = 0; for (T item : items) all += of(item); return all; }
    T measure(bool squares) const
    {
        if (squares)
            return sum([](T x) { return x * x; });
        return sum([](T x) { return x + 1; });
    }
};
__global__ void step(unsigned *d) { device_work(100); *d = *d * 31 + 1; }
int main(int argc, char **)
{
    unsigned *d, result, total = 0;
    std::vector<Row<unsigned>> history;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    for (unsigned i = 0; i < 40; i++) {
        step<<<1, 1>>>(d);
        CHECK(cudaDeviceSynchronize()); // must change
        Row<unsigned> row;
        row.items.assign(3, host_work(i, 100));
        history.push_back(row);
        total += row.measure(argc > 1);
    }
    CHECK(cudaMemcpy(&result, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", result, total);
}
