// A write barrier opens each page of a download's destination, on the thread that made the call.
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels.cuh"

static pthread_t main_thread;
static volatile bool has_run_elsewhere;

static void open_page(int, siginfo_t *fault, void *)
{
    uintptr_t page_bytes = getpagesize();
    has_run_elsewhere |= !pthread_equal(pthread_self(), main_thread);
    mprotect((void *)((uintptr_t)fault->si_addr & -page_bytes), page_bytes, PROT_READ | PROT_WRITE);
}

int main(int count, char **)
{
    const size_t bytes = 4 << 20;
    struct sigaction action = {};
    action.sa_sigaction = open_page;
    action.sa_flags = SA_SIGINFO;
    main_thread = pthread_self();
    char *device, *host = (char *)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(cudaMalloc(&device, bytes));
    for (int step = 0; step < 10; step++) {
        CHECK(cudaMemset(device, step, bytes));
        if (count > 1) {
            sigaction(SIGSEGV, &action, NULL);
            mprotect(host, bytes, PROT_READ);
        }
        CHECK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
        printf("%d %d\n", host[bytes - 1], has_run_elsewhere);
    }
}
