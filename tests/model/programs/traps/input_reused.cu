// One token at a time, nothing needs the wait after the upload. Given an argument, a batch refills the input at once.
#include "case.h"

enum { INPUT = 1 << 13 };

struct Backend {
    cudaStream_t stream;
    unsigned *d_input, *d_state;
};

__global__ void evaluate(const unsigned *input, unsigned *state)
{
    device_work(300);
    *state = *state * 31 + input[0] + input[INPUT - 1];
}

static void backend_synchronize(Backend *backend)
{
    CHECK(cudaStreamSynchronize(backend->stream));
}

static void backend_set_input(Backend *backend, const unsigned *input)
{
    CHECK(cudaMemcpyAsync(backend->d_input, input, INPUT * sizeof *input, cudaMemcpyHostToDevice, backend->stream));
}

struct Scheduler {
    Backend *backend;
    unsigned *input, *output;
    unsigned plan;
};

static void compute_split(Scheduler *scheduler)
{
    Backend *backend = scheduler->backend;
    backend_set_input(backend, scheduler->input);
    backend_synchronize(backend);
    scheduler->plan = host_work(scheduler->plan, 100);
    evaluate<<<1, 1, 0, backend->stream>>>(backend->d_input, backend->d_state);
}

static unsigned decode(Scheduler *scheduler, unsigned token, int pieces)
{
    Backend *backend = scheduler->backend;
    for (int piece = 0; piece < pieces; piece++) {
        scheduler->input[0] = token + piece;
        scheduler->input[INPUT - 1] = token * 7 + piece;
        compute_split(scheduler);
    }
    CHECK(cudaMemcpyAsync(scheduler->output, backend->d_state, sizeof(unsigned), cudaMemcpyDeviceToHost, backend->stream));
    backend_synchronize(backend);
    return *scheduler->output;
}

int main(int argc, char **)
{
    const int pieces = argc > 1 ? 4 : 1;
    Backend backend;
    Scheduler scheduler = {&backend, nullptr, nullptr, 1};
    unsigned token = 1;
    double begun = begin_case();
    CHECK(cudaStreamCreateWithFlags(&backend.stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&backend.d_input, INPUT * sizeof(unsigned)));
    CHECK(cudaMalloc(&backend.d_state, sizeof(unsigned)));
    CHECK(cudaMemsetAsync(backend.d_state, 0, sizeof(unsigned), backend.stream));
    CHECK(cudaMallocHost(&scheduler.input, INPUT * sizeof(unsigned)));
    CHECK(cudaMallocHost(&scheduler.output, sizeof(unsigned)));
    fill(scheduler.input, INPUT, 1);
    for (int step = 0; step < 400 / pieces; step++)
        token = decode(&scheduler, token, pieces);
    return end_case(begun, token ^ scheduler.plan);
}
