// Holds up its stream. It runs as one thread, so other streams still have the whole GPU.
static __device__ unsigned long long now_ns()
{
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

extern "C" __global__ void cuadvise_delay(unsigned long long ns)
{
    unsigned long long start_ns = now_ns();
    while (now_ns() - start_ns < ns)
        continue;
}
