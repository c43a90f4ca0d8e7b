// Halo buffers come and go. Given an argument they are exported to a peer, through a driver that is loaded at run time.
#include "case.h"
#include <dlfcn.h>
#include <stdexcept>

struct DeviceSpace {
    static void *allocate(size_t bytes)
    {
        void *memory = nullptr;
        if (cudaMalloc(&memory, bytes) != cudaSuccess)
            throw std::bad_alloc();
        return memory;
    }
    static void deallocate(void *memory)
    {
        CHECK(cudaFree(memory));
    }
};

template <typename T, typename Space = DeviceSpace> class View {
public:
    explicit View(int count) : data_(static_cast<T *>(Space::allocate(count * sizeof(T)))) {}
    View(const View &) = delete;
    ~View() { Space::deallocate(data_); }
    T *data() const { return data_; }

private:
    T *data_;
};

class Transport {
public:
    explicit Transport(int peers) : peers_(peers)
    {
        if (void *driver = peers ? dlopen("libcuda.so.1", RTLD_NOW) : nullptr)
            export_ = (Export)dlsym(driver, "cuIpcGetMemHandle");
    }
    void offer(void *buffer)
    {
        for (int peer = 0; peer < peers_; peer++) {
            char handle[64];
            if (!export_ || export_(handle, (unsigned long long)buffer) != 0)
                lost++;
        }
    }
    unsigned lost = 0;

private:
    using Export = int (*)(void *, unsigned long long);
    Export export_ = nullptr;
    int peers_;
};

__global__ void pack(unsigned *halo, const unsigned *field, int n)
{
    EACH(i, n) halo[i] = field[n - 1 - i] + i;
}

__global__ void update(unsigned *field, const unsigned *halo, int n)
{
    EACH(i, n) field[i] = field[i] * 69069u + halo[i];
}

int main(int argc, char **)
{
    const int n = 1 << 13;
    unsigned corner[64];
    double begun = begin_case();
    Transport transport(argc - 1);
    View<unsigned> field(n);
    CHECK(cudaMemset(field.data(), 1, n * sizeof(unsigned)));
    for (int step = 0; step < 400; step++) {
        View<unsigned> halo(n);
        pack<<<8 * BLOCKS, THREADS>>>(halo.data(), field.data(), n);
        transport.offer(halo.data());
        update<<<8 * BLOCKS, THREADS>>>(field.data(), halo.data(), n);
    }
    CHECK(cudaMemcpy(corner, field.data(), sizeof corner, cudaMemcpyDeviceToHost));
    printf("%u messages lost\n", transport.lost);
    return end_case(begun, digest(corner, 64));
}
