// A macro uploads and then changes an item.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <vector>
__global__ void mix(int *out, const int *weights) { out[0] = out[0] * 3 + weights[1]; }
class Vector {
public:
    explicit Vector(int count) : host_(count) { CHECK(cudaMalloc(&device_, count * sizeof(int))); upload(); }
    Vector(const Vector &) = delete;
    ~Vector() { cudaFree(device_); }
    void set(int index, int value) { host_[index] = value; }
    void upload() { CHECK(cudaMemcpy(device_, host_.data(), host_.size() * sizeof(int), cudaMemcpyHostToDevice)); }
    void apply(int *out) { mix<<<1, 1>>>(out, device_); }
#define SWAP_IN(v) if (count) { upload(); host_[1] = (v); }
    void next(int count)
    {
        SWAP_IN(count)
    }
protected:
    std::vector<int> host_;
    int *device_ = nullptr;
};

int main(int argc, char **)
{
    int *out, result;
    Vector layer(1 << 15);
    Vector second(1 << 15);
    CHECK(cudaMalloc(&out, sizeof(int)));
    CHECK(cudaMemset(out, 0, sizeof(int)));

    for (int i = 0; i < 24; i++) {
        Vector &now = i % 2 ? layer : second;
        now.upload();
        now.apply(out);
        now.next(argc > 1 ? i : 0);
    }
    CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
