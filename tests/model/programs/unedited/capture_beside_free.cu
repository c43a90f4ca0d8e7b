// A capture begins while another thread is in cudaFree. On the late schedule the kernel runs in that call, and
// says so.
#include <pthread.h>
#include <unistd.h>

#include "kernels.cuh"

__global__ void announce(volatile bool *is_in_free)
{
    *is_in_free = true;
    usleep(5000);
}

// It gives way as soon as the main thread can run, so the capture begins right after the first wait.
static void *release(void *block)
{
    struct sched_param priority = {};
    sched_setscheduler(0, SCHED_IDLE, &priority);
    CHECK(cudaFree(block));
    return NULL;
}

int main(int count, char **)
{
    const char *schedule = getenv("CUDA_MODEL_SCHEDULE");
    volatile bool *is_in_free;
    cudaStream_t slow, captured;
    cpu_set_t one_core = {};
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);
    CHECK(cudaMallocHost((void **)&is_in_free, sizeof *is_in_free));
    CHECK(cudaStreamCreateWithFlags(&slow, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking));
    for (int step = 0; count > 1 && strcmp(schedule, "late") == 0 && step < 3; step++) {
        void *block;
        pthread_t thread;
        cudaGraph_t graph;
        CHECK(cudaMalloc(&block, 4 << 20));
        CHECK(cudaMemsetAsync(block, 0, 1, captured));
        *is_in_free = false;
        announce<<<1, 1, 0, slow>>>(is_in_free);
        pthread_create(&thread, NULL, release, block);
        while (!*is_in_free)
            usleep(100);
        CHECK(cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed));
        pthread_join(thread, NULL);
        CHECK(cudaStreamEndCapture(captured, &graph));
    }
}
