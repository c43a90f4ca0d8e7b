// An item is made anew in place, with a placement new.
#include "case.h"
#include <new>
#include <vector>
__global__ void mix(int *out, const int *weights) { out[0] = out[0] * 3 + weights[1]; }
class Vector {
public:
    explicit Vector(int count) : host_(count), count_(count) { CHECK(cudaMalloc(&device_, count * sizeof(int))); }
    Vector(const Vector &) = delete;
    ~Vector() { cudaFree(device_); }
    void set(int index, int value) { host_[index] = value; }
    void upload() { CHECK(cudaMemcpy(device_, host_.data(), count_ * sizeof(int), cudaMemcpyHostToDevice)); }
    void apply(int *out) { mix<<<1, 1>>>(out, device_); }
    void emplace(int index, int value) { new (&host_[index]) int(value); }
protected:
    std::vector<int> host_;
    int count_;
    int *device_ = nullptr;
};

int main(int argc, char **)
{
    int *out, result;
    Vector first(1 << 15), second(1 << 15);
    CHECK(cudaMalloc(&out, sizeof(int)));
    CHECK(cudaMemset(out, 0, sizeof(int)));
    first.set(1, 5);
    second.set(1, 7);
    for (int i = 0; i < 24; i++) {
        Vector &layer = i % 2 ? first : second;
        layer.upload();
        layer.apply(out);
        if (argc > 1 && i == 5) {
            layer.emplace(1, 9);
        }
    }
    CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
