// A class uploads its items before every use, and they seldom change.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
#include <vector>
__global__ void mix(int *out, const int *weights) { out[0] = out[0] * 3 + weights[1]; }
class Vector {
public:
    explicit Vector(int count) : host_(count) { CHECK(cudaMalloc(&device_, count * sizeof(int))); }
    Vector(const Vector &) = delete;
    ~Vector() { cudaFree(device_); }
    void set(int index, int value) { host_[index] = value; }
    void upload() { CHECK(cudaMemcpy(device_, host_.data(), host_.size() * sizeof(int), cudaMemcpyHostToDevice)); }
    void apply(int *out) { mix<<<1, 1>>>(out, device_); }
    void spoil() { mix<<<1, 1>>>(device_ + 1, device_); }

private:
    std::vector<int> host_;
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
        if (argc > 1 && i == 5)
            layer.set(1, 9);
        if (argc > 1 && i == 8)
            layer.spoil();
    }
    CHECK(cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
