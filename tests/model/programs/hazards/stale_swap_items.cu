// std::swap of items of two objects.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <vector>
#include <cstring>
#include <algorithm>
__global__ void mix(int *out, const int *weights) { out[0] = out[0] * 3 + weights[1]; }
static int *out;

class Vector {
public:
    explicit Vector(int count) : host_(count) { CHECK(cudaMalloc(&device_, count * sizeof(int))); }
    Vector(const Vector &) = delete;
    ~Vector()
    {
        cudaFree(device_);
    }
    void set(int index, int value) { host_[index] = value; }
    void upload() { CHECK(cudaMemcpy(device_, host_.data(), host_.size() * sizeof(int), cudaMemcpyHostToDevice)); }
    void apply() { mix<<<1, 1>>>(out, device_); }

    std::vector<int> host_;
    int *device_ = nullptr;
};
static void run(int argc)
{
    Vector first(1 << 15), second(1 << 15);
    first.set(1, 5);
    second.set(1, 7);
    for (int i = 0; i < 24; i++) {
        Vector &layer = i % 2 ? first : second;
        layer.upload();
        layer.apply();
        if (argc > 1 && i == 5)
            std::swap(first.host_[1], second.host_[1]);
    }

}
int main(int argc, char **)
{
    int result;
    CHECK(cudaMalloc(&out, sizeof(int)));
    CHECK(cudaMemset(out, 0, sizeof(int)));
    run(argc);
    CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
