// Memory, streams, events and launches that cost more than they need to.
#include "common.h"

const size_t BYTES = 8 << 20;

static __global__ void add_one(unsigned *values, size_t count)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        values[i]++;
}

SCENARIO repeated(unsigned *total)
{
    REPEAT (round, 4 * ROUNDS) {
        unsigned *on_device, *pinned, *managed;
        CHECK(cudaMalloc(&on_device, BYTES));      //! alloc.repeated
        CHECK(cudaMallocHost(&pinned, 1 << 16));   //! alloc.repeated
        CHECK(cudaMallocManaged(&managed, BYTES)); //! alloc.repeated
        *pinned = round;
        slow_store<<<1, 1>>>(on_device, round, 1);
        slow_store<<<1, 1>>>(managed, round, 1);
        slow_add<<<1, 1>>>(on_device, pinned, 1);
        slow_add<<<1, 1>>>(on_device, managed, 1);
        slow_add<<<1, 1>>>(total, on_device, 1);
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaFree(managed));
        CHECK(cudaFreeHost(pinned));
        CHECK(cudaFree(on_device));
    }
}

SCENARIO unused()
{
    REPEAT (round, 4 * ROUNDS) {
        unsigned *spare;
        CHECK(cudaMalloc(&spare, 16 * BYTES)); //! alloc.unused
        CHECK(cudaFree(spare));
    }
}

SCENARIO leaked(unsigned *total)
{
    REPEAT (round, ROUNDS) {
        unsigned *part;
        CHECK(cudaMalloc(&part, BYTES)); //! alloc.leaked
        slow_store<<<1, 1>>>(part, round, 1);
        slow_add<<<1, 1>>>(total, part, 1);
    }
}

SCENARIO back_and_forth()
{
    unsigned *values;
    CHECK(cudaMallocManaged(&values, BYTES)); //! managed.migrating
    memset(values, 0, BYTES);
    REPEAT (round, ROUNDS) {
        add_one<<<64, 256>>>(values, BYTES / 4);
        CHECK(cudaDeviceSynchronize());
        use_all(values, BYTES / 4);
    }
    CHECK(cudaFree(values));
}

SCENARIO streams_and_events(unsigned *total)
{
    REPEAT (round, 300) {
        cudaStream_t stream;
        cudaEvent_t done;
        CHECK(cudaStreamCreate(&stream)); //! setup.repeated
        CHECK(cudaEventCreate(&done));
        slow_add<<<1, 1, 0, stream>>>(total, total, 1);
        CHECK(cudaEventRecord(done, stream));
        CHECK(cudaEventSynchronize(done));
        CHECK(cudaEventDestroy(done));
        CHECK(cudaStreamDestroy(stream));
    }
}

SCENARIO short_launches(unsigned *total)
{
    REPEAT (round, 2000)
        add_one<<<1, 1>>>(total, 1); //! launch.bound
}

int main()
{
    unsigned *total = device_words(1);
    repeated(total);
    unused();
    leaked(total);
    back_and_forth();
    streams_and_events(total);
    short_launches(total);
    use_and_free(total);
    return finish();
}
