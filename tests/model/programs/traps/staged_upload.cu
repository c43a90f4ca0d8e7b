// A blocking upload from pageable memory may return before its last bytes land; a non-blocking stream reads them next.
#include "case.h"
#include <stdexcept>
#include <vector>

static void insist(cudaError_t code)
{
    if (code != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(code));
}

class DeviceBytes {
public:
    explicit DeviceBytes(size_t size) { insist(cudaMalloc(&data_, size)); }
    DeviceBytes(const DeviceBytes &) = delete;
    ~DeviceBytes() { cudaFree(data_); }
    template <typename T> T *as() const { return static_cast<T *>(data_); }
    void load(const void *source, size_t size)
    {
        insist(cudaMemcpy(data_, source, size, cudaMemcpyHostToDevice));
        insist(cudaStreamSynchronize(nullptr));
    }

private:
    void *data_ = nullptr;
};

struct Engine {
    Engine() { insist(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }
    ~Engine() { cudaStreamDestroy(stream); }
    cudaStream_t stream;
};

__global__ void project(const unsigned *input, int n, unsigned *answer)
{
    *answer = input[n - 1] * 31 + input[n / 2] + input[0];
}

int main()
{
    const int n = 1 << 13;
    std::vector<unsigned> input(n);
    unsigned *answer, total = 0;
    double begun = begin_case();
    Engine engine;
    DeviceBytes d_input(n * sizeof(unsigned));
    insist(cudaMallocHost(&answer, sizeof *answer));
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    insist(cudaStreamBeginCapture(engine.stream, cudaStreamCaptureModeGlobal));
    project<<<1, 1, 0, engine.stream>>>(d_input.as<unsigned>(), n, answer);
    insist(cudaStreamEndCapture(engine.stream, &graph));
    insist(cudaGraphInstantiate(&replay, graph));
    for (unsigned round = 1; round <= 1000; round++) {
        input[0] = input[n / 2] = input[n - 1] = round * 2654435761u;
        d_input.load(input.data(), n * sizeof(unsigned));
        insist(cudaGraphLaunch(replay, engine.stream));
        insist(cudaStreamSynchronize(engine.stream));
        total = total * 31 + *answer;
    }
    return end_case(begun, total);
}
