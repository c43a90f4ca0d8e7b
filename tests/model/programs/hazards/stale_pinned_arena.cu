// Two objects are placed in one pinned arena, so they have one host buffer.
#include "case.h"
#include <new>
#include <vector>
__global__ void mix(int *out, const int *weights) { out[0] = out[0] * 3 + weights[1]; }
class Vector {
public:
    Vector(void *arena, int count) : host_(new (arena) int[count]), count_(count) { CHECK(cudaMalloc(&device_, count * sizeof(int))); }
    Vector(const Vector &) = delete;
    Vector &operator=(const Vector &) = delete;
    ~Vector() { cudaFree(device_); }
    void set(int index, int value) { host_[index] = value; }
    void upload() { CHECK(cudaMemcpy(device_, host_, count_ * sizeof(int), cudaMemcpyHostToDevice)); }
    void apply(int *out) { mix<<<1, 1>>>(out, device_); }

protected:
    int *host_;
    std::vector<int> shape_;
    int count_;
    int *device_ = nullptr;
};

int main(int argc, char **)
{
    int *out, result;
    int *arena;
    CHECK(cudaMallocHost(&arena, sizeof(int) << 16));
    Vector first(arena, 1 << 15), second(arena + (argc > 1 ? 0 : 1 << 15), 1 << 15);
    CHECK(cudaMalloc(&out, sizeof(int)));
    CHECK(cudaMemset(out, 0, sizeof(int)));
    first.set(1, 5);
    second.set(1, 7);
    for (int i = 0; i < 24; i++) {
        Vector &layer = i % 2 ? first : second;
        layer.upload();
        layer.apply(out);
        if (argc > 1 && i == 5) {
            layer.set(1, 9);
        }
    }
    CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
