// Scenarios for the stand-in, whose kernels are given pointers in unusual ways. An upload counts as unread if
// the pointer to its buffer is missed.
#include "harmless/scenario.h"
#include "standin/standin.h"

#define TAG (0xa5c3ULL << 48)

enum {
    FAR_BYTES = 16 * BYTES,
    MANY_ROUNDS = 8, // more launches from one place than set-up code makes
};

static struct standin_kernel kernel = {"kernel", 1};
static unsigned data[WORDS];

// Addresses that have no allocation within FAR_BYTES. The stand-in never unmaps what is freed.
static CUdeviceptr new_space(void)
{
    CUdeviceptr space;
    REQUIRE(cuMemAlloc(&space, 4UL * FAR_BYTES) == CUDA_SUCCESS);
    REQUIRE(cuMemFree(space) == CUDA_SUCCESS);
    return space + 2UL * FAR_BYTES;
}

static CUdeviceptr allocate_at(const char *function, CUdeviceptr address)
{
    standin_report_call(function, (uint64_t[]){(uintptr_t)&address, BYTES, 0, 0});
    return address;
}

static CUdeviceptr unnamed_buffer_at(CUdeviceptr address)
{
    return allocate_at("cuMemAllocFromPoolAsync", address);
}

// Kernels have been given it plainly, so it is not suspected of being behind any odd pointer.
static CUdeviceptr buffer_at(CUdeviceptr address)
{
    unnamed_buffer_at(address);
    for (volatile int round = 0; round < MANY_ROUNDS; round++)
        launch_store(address, 0);
    return address;
}

// 8 bytes are an argument of their own, and more are a struct.
static void launch_with(void *argument, size_t bytes)
{
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, argument, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    bool is_word = bytes == sizeof(uint64_t);
    REQUIRE(cuLaunchKernel((CUfunction)&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, is_word ? &argument : NULL,
                           is_word ? NULL : extra) == CUDA_SUCCESS);
}

static void feed(CUdeviceptr buffer, void *argument, size_t bytes)
{
    for (volatile int round = 0; round < MANY_ROUNDS; round++) {
        data[0]++;
        REQUIRE(cuMemcpyHtoD(buffer, data, BYTES) == CUDA_SUCCESS);
        launch_with(argument, bytes);
    }
}

static void feed_word(CUdeviceptr buffer, uint64_t word)
{
    feed(buffer, &word, sizeof word);
}

static void feed_struct(CUdeviceptr buffer, uint64_t word, size_t offset)
{
    unsigned char argument[23];
    memset(argument, 0x11, sizeof argument);
    memcpy(&argument[offset], &word, sizeof word);
    feed(buffer, argument, sizeof argument);
}

// The kernel is given only the memory that holds the word.
static void feed_stored(CUdeviceptr buffer, uint64_t word, size_t offset, size_t bytes)
{
    static unsigned char stored[BYTES];
    memset(stored, 0x11, bytes);
    memcpy(&stored[offset], &word, sizeof word);
    REQUIRE(cuMemcpyHtoD(on_device, stored, bytes) == CUDA_SUCCESS);
    feed_word(buffer, on_device);
}

static void finish(void)
{
    launch_store(on_device, 0);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

SCENARIO(packed_arguments)
{
    CUdeviceptr buffer = buffer_at(new_space());
    feed_struct(buffer, buffer, 4);          //! needed content_changed
    feed_struct(buffer, buffer + 12, 1);     //! needed content_changed
    feed_struct(buffer, buffer + BYTES, 15); //! needed content_changed
    feed_struct(buffer, 0, 4);               //! needless overwritten
    finish();
}

SCENARIO(tagged_arguments)
{
    CUdeviceptr buffer = buffer_at(new_space());
    feed_word(buffer, buffer | TAG);             //! needed content_changed
    feed_word(buffer, buffer | 1);               //! needed content_changed
    feed_word(buffer, buffer << 16 | 7);         //! needed content_changed
    feed_struct(buffer, (buffer + 64) | TAG, 3); //! needed content_changed
    feed_struct(buffer, buffer << 16 | 7, 15);   //! needed content_changed
    finish();
}

SCENARIO(just_outside)
{
    CUdeviceptr first = buffer_at(new_space());
    CUdeviceptr second = buffer_at(first + BYTES);
    feed_word(first, first - 4);           //! needed content_changed
    feed_word(second, second - 4);         //! needed content_changed
    feed_word(second, second + BYTES + 4); //! needed content_changed
    feed_struct(first, second, 0);         //! needed content_changed
    feed_struct(second, second - 4100, 8); //! needed content_changed
    feed_word(second, first + 4);          //! needless overwritten
    feed_word(first, second + 4);          //! needless overwritten
    finish();
}

SCENARIO(far_outside)
{
    CUdeviceptr buffer = buffer_at(new_space());
    feed_word(buffer, buffer - FAR_BYTES);      //! unknown stray_pointer
    feed_word(buffer, buffer + FAR_BYTES);      //! unknown stray_pointer
    feed_struct(buffer, buffer - FAR_BYTES, 5); //! unknown stray_pointer
    finish();
}

SCENARIO(stray_pointer_to_the_host)
{
    uint64_t stray = new_space();
    launch_with(&stray, sizeof stray);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed host_read
    sink = pinned[0];
    finish();
}

SCENARIO(in_another_buffer)
{
    CUdeviceptr other = buffer_at(new_space());
    CUdeviceptr buffer = unnamed_buffer_at(other + BYTES);
    feed_word(buffer, buffer - BYTES / 2); //! unknown stray_pointer
    finish();
}

SCENARIO(unnamed_managed_memory)
{
    CUdeviceptr managed = allocate_at("cuMemAllocManaged", new_space());
    uint64_t view[] = {managed - FAR_BYTES, FAR_BYTES};
    launch_with(view, sizeof view);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown unwatched
    sink = *(unsigned *)managed;
    finish();
}

SCENARIO(stored_oddly)
{
    CUdeviceptr buffers[6] = {buffer_at(new_space())};
    for (size_t i = 1; i < sizeof buffers / sizeof *buffers; i++)
        buffers[i] = buffer_at(buffers[0] + 2 * i * BYTES);
    feed_stored(buffers[0], buffers[0], 3, 11);                    //! needed content_changed
    feed_stored(buffers[1], buffers[1] + 8, BYTES - 9, BYTES - 1); //! needed content_changed
    feed_stored(buffers[2], buffers[2] | TAG, 4097, BYTES);        //! needed content_changed
    feed_stored(buffers[3], buffers[3] + BYTES, 2, 64);            //! needed content_changed
    feed_stored(buffers[4], buffers[4] - 4, 6, BYTES);             //! needed content_changed
    feed_stored(buffers[5], 0, 6, BYTES);                          //! needless overwritten
    finish();
}

SCENARIO(stored_far_outside)
{
    CUdeviceptr buffer = unnamed_buffer_at(new_space());
    feed_stored(buffer, buffer - FAR_BYTES, 4, 16); //! unknown stray_pointer
    finish();
}

// Real pools lie at an address that is small enough to be a size.
SCENARIO(plain_numbers)
{
    const uint64_t pool = 0x302000000;
    const double third = 1.0 / 3;
    uint64_t third_bits;
    struct {
        float scale;
        int counts[3];
        double step;
        size_t bytes;
    } settings = {0.1F, {WORDS, 3, -1}, 1e-3, 1ULL << 33};
    memcpy(&third_bits, &third, sizeof third);
    standin_report_call("cuMemMap", (uint64_t[]){pool, BYTES, 0, 0, 0});
    CUdeviceptr buffer = unnamed_buffer_at(new_space());
    feed_word(buffer, WORDS);                 //! needless overwritten
    feed_word(buffer, 12ULL << 30);           //! needless overwritten
    feed_word(buffer, 1ULL << 40);            //! needless overwritten
    feed_word(buffer, UINT64_MAX);            //! needless overwritten
    feed_word(buffer, 0x9e3779b97f4a7c15);    //! needless overwritten
    feed_word(buffer, third_bits);            //! needless overwritten
    feed(buffer, &settings, sizeof settings); //! needless overwritten
    finish();
}
