// Evidence for buffers that no guard can cover.
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "scenario.h"

enum {
    MANY_ROUNDS = 600,
    SMALL_BYTES = 256,
};

static void wait_for_stream(void)
{
    REQUIRE(cuStreamSynchronize(NULL) == CUDA_SUCCESS);
}

static void fetch(unsigned *value)
{
    REQUIRE(cuMemcpyDtoH(value, on_device, sizeof *value) == CUDA_SUCCESS);
}

static void upload(const void *source, size_t bytes)
{
    REQUIRE(cuMemcpyHtoDAsync(on_device, source, bytes, NULL) == CUDA_SUCCESS);
}

// It fails where Linux allows none.
SCENARIO(has_watchpoints)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_BREAKPOINT,
        .size = sizeof attributes,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .bp_type = HW_BREAKPOINT_W,
        .bp_addr = (uintptr_t)&sink,
        .bp_len = HW_BREAKPOINT_LEN_1,
    };
    REQUIRE(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) >= 0);
}

SCENARIO(read_backs)
{
    unsigned *on_heap = malloc(sizeof *on_heap);
    unsigned on_stack;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuMemcpyDtoHAsync(&on_stack, on_device, sizeof on_stack, NULL) == 0); //! needed host_use
        wait_for_stream();                                                            //! needed host_use
        REQUIRE(on_stack == round);
        launch_store(on_device, 2 * round);
        fetch(on_heap); //! needed host_use
        fetch(pinned);  //! needed host_use
        launch_store(on_device, 0);
        REQUIRE(*on_heap == *pinned);
    }
    free(on_heap);
}

SCENARIO(unread_downloads)
{
    static unsigned values[4];
    for (unsigned round = 1; round <= MANY_ROUNDS; round++) {
        launch_store(on_device, round);
        fetch(&values[0]); //! unknown unwatched
        fetch(&values[1]); //! unknown unwatched
        *(volatile unsigned *)&values[1] = 0;
        sink = *(volatile unsigned *)&values[1] + *(volatile unsigned *)&values[3];
    }
}

SCENARIO(read_before_the_wait)
{
    static unsigned value;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuMemcpyDtoHAsync(&value, on_device, sizeof value, NULL) == CUDA_SUCCESS);
        sink = value;
        wait_for_stream(); //! unknown unwatched
    }
}

SCENARIO(long_needed_paths)
{
    unsigned *whole = malloc(BYTES);
    for (unsigned round = 1; round <= MANY_ROUNDS / 4; round++) {
        launch_store(on_device, round);
        download(whole); //! needed sampled
        for (size_t i = 0; i < WORDS; i += SMALL_BYTES)
            sink = whole[i];
    }
    free(whole);
}

SCENARIO(many_read_backs)
{
    unsigned values[3];
    for (unsigned round = 1; round <= MANY_ROUNDS; round++) {
        launch_store(on_device, round);
        fetch(&values[0]);                                                            //! needed sampled
        fetch(&values[1]);                                                            //! needed sampled
        REQUIRE(cuMemcpyDtoHAsync(&values[2], on_device, sizeof *values, NULL) == 0); //! needed sampled
        wait_for_stream();                                                            //! needed sampled
        REQUIRE(values[0] + values[1] + values[2] == 3 * round);
    }
}

SCENARIO(rarely_read)
{
    static unsigned value;
    for (unsigned round = 1; round <= MANY_ROUNDS; round++) {
        launch_store(on_device, round);
        fetch(&value); //! unknown unwatched
        if (round <= 20)
            sink = value;
    }
}

// The large buffer's first and last pages are not its own.
SCENARIO(upload_sources)
{
    unsigned *small = calloc(1, SMALL_BYTES);
    unsigned *block = calloc(1, BYTES + 2 * SMALL_BYTES);
    unsigned *large = block + SMALL_BYTES / sizeof *block;
    unsigned on_stack[2] = {0};
    unsigned result;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        upload(small, SMALL_BYTES);
        wait_for_stream(); //! needed host_use
        small[7] = round;
        upload(large, BYTES);
        wait_for_stream(); //! needed host_use
        large[WORDS - 1] = round;
        upload(small, SMALL_BYTES);
        wait_for_stream(); //! needless
        upload(large, BYTES);
        wait_for_stream(); //! needless
        fetch(&result);
        small[7] = 0;
        large[0] = round;
        upload(&on_stack[0], sizeof *on_stack);
        wait_for_stream(); //! needed host_use
        on_stack[0] = round;
        upload(&on_stack[1], sizeof *on_stack);
        wait_for_stream(); //! unknown unwatched
        fetch(&result);
    }
    free(block);
    free(small);
}

// The next round's write comes after this round's wait, though no wait lies between it and the next upload.
SCENARIO(refilled_sources)
{
    static unsigned staging[4];
    for (unsigned round = 1; round <= ROUNDS; round++) {
        staging[0] = round;
        upload(staging, sizeof staging);
        wait_for_stream(); //! needed host_use
    }
    staging[0] = 0;
    wait_for_stream();
}

SCENARIO(refilled_after_a_later_wait)
{
    static unsigned staging[4];
    unsigned result;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        staging[0] = round;
        upload(staging, sizeof staging);
        wait_for_stream(); //! needless
        fetch(&result);
    }
}

SCENARIO(refilled_without_a_wait)
{
    static unsigned staging[4];
    for (unsigned round = 1; round <= ROUNDS; round++) {
        upload(staging, sizeof staging);
        staging[0] = round;
        upload(staging, sizeof staging);
        wait_for_stream(); //! unknown early_access
    }
}

SCENARIO(sources_out_of_sight)
{
    static unsigned source[4];
    for (unsigned round = 1; round <= ROUNDS; round++) {
        upload(source, sizeof source);
        source[0] = round;
        wait_for_stream(); //! unknown early_access
        void *page = mmap(NULL, SMALL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        upload(page, SMALL_BYTES);
        wait_for_stream(); //! unknown unwatched
        munmap(page, SMALL_BYTES);
        wait_for_stream();
    }
}

static void *wait_and_write(void *source)
{
    REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);
    wait_for_stream();
    ++*(unsigned *)source;
    return NULL;
}

SCENARIO(source_of_another_thread)
{
    static unsigned source;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        pthread_t thread;
        upload(&source, sizeof source);
        REQUIRE(pthread_create(&thread, NULL, wait_and_write, &source) == 0);
        pthread_join(thread, NULL);
        wait_for_stream(); //! unknown unwatched
    }
}

static int lowest_free_descriptor(void)
{
    int file = open("/dev/null", O_RDONLY);
    close(file);
    return file;
}

static void *fetch_and_end(void *value)
{
    REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);
    fetch(value);
    return NULL;
}

// The program puts a pipe in the place of the descriptors that a download has just opened.
SCENARIO(descriptors)
{
    static unsigned value;
    const char text[] = "as long as three counters";
    char received[sizeof text];
    int ends[2];
    pthread_t thread;
    usleep(100000);
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], text, sizeof text) == sizeof text);
    int first = lowest_free_descriptor();
    REQUIRE(pthread_create(&thread, NULL, fetch_and_end, &value) == 0 && pthread_join(thread, NULL) == 0);
    REQUIRE(lowest_free_descriptor() == first);
    fetch(&value);
    REQUIRE(dup2(ends[0], first) == first && dup2(ends[0], first + 1) == first + 1);
    wait_for_stream();
    REQUIRE(fcntl(first + 1, F_GETFD) == 0 && read(first, received, sizeof received) == sizeof text);
}

// In an executable with fixed addresses, this makes dlsym find a stub for each.
SCENARIO(takes_the_allocators_address)
{
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    unsigned *result = allocate(BYTES);
    launch_store(on_device, 1);
    download(result); //! needed host_read
    REQUIRE(result[0] == 1);
    for (size_t word = 0; word < WORDS; word++) // the first may share its page with other data
        sink = result[word];
    release(result);
}
