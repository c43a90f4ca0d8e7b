// A second thread hears from a kernel that it has run, and copies its result before the launch has returned.
#include <dlfcn.h>
#include <pthread.h>

#include "kernels.cuh"

static int *cell, *flag;
static bool is_watching;

__global__ void announce(int *cell, int *flag, int value)
{
    *cell = value;
    *flag = value;
}

static void *report(void *)
{
    int value;
    CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
    printf("%d\n", value);
    return NULL;
}

// The model lets go of its recursive lock just before a call returns.
extern "C" int pthread_mutex_unlock(pthread_mutex_t *mutex) noexcept
{
    static auto unlock = (decltype(&pthread_mutex_unlock))dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    bool is_last = mutex->__data.__count == 1;
    int status = unlock(mutex);
    if (is_watching && is_last && *flag == 2) {
        pthread_t thread;
        is_watching = false;
        pthread_create(&thread, NULL, report, NULL);
        pthread_join(thread, NULL);
    }
    return status;
}

int main(int count, char **)
{
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMallocHost(&flag, sizeof *flag));
    announce<<<1, 1>>>(cell, flag, 1);
    report(NULL);
    is_watching = count > 1 && strcmp(getenv("CUDA_MODEL_SCHEDULE"), "at_once") == 0;
    announce<<<1, 1>>>(cell, flag, 2);
    CHECK(cudaDeviceSynchronize());
    is_watching = false;
}
