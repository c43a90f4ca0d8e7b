#include "calibrate/calibrate_fault.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include "calibrate/calibrate_clock.h"

enum {
    FAULTS = 1000
};

static char *page;
static size_t page_bytes;
static _Atomic uint64_t in_handler_ns;

static void lift_guard(int signal_number)
{
    (void)signal_number;
    uint64_t start_ns = now_ns();
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
    in_handler_ns = now_ns() - start_ns;
}

static long long quickest_fault_picoseconds(void)
{
    long long quickest = -1;
    for (int i = 0; i < FAULTS && mprotect(page, page_bytes, PROT_NONE) == 0; i++) {
        uint64_t start_ns = now_ns();
        *(volatile char *)page = 1;
        long long picoseconds = 1000 * (long long)(now_ns() - start_ns - in_handler_ns);
        if (quickest < 0 || picoseconds < quickest)
            quickest = picoseconds;
    }
    return quickest;
}

long long calibrate_fault_picoseconds(void)
{
    page_bytes = (size_t)getpagesize();
    page = mmap(NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return -1;
    struct sigaction before;
    sigset_t fault;
    sigemptyset(&fault);
    sigaddset(&fault, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &fault, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = lift_guard}, &before);
    long long picoseconds = quickest_fault_picoseconds();
    sigaction(SIGSEGV, &before, NULL);
    munmap(page, page_bytes);
    return picoseconds;
}
