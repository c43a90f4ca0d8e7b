// Programs for the stand-in driver, chosen by name. Each exits with 0 if it saw what it would without a
// collector.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "standin.h"

#define REQUIRE(condition) require(condition, __LINE__)

enum {
    WORDS = 1 << 18,
    BYTES = WORDS * sizeof(unsigned),
    ROUNDS = 4,
};

static CUdeviceptr on_device;
static unsigned *pinned;
static volatile unsigned sink;

static void require(bool condition, int line)
{
    if (!condition) {
        fprintf(stderr, "the requirement at line %d failed\n", line);
        _exit(1);
    }
}

static void run_store(void **arguments)
{
    standin_store(*(CUdeviceptr *)arguments[0], (unsigned)*(size_t *)arguments[1]);
}

static void launch_store(CUdeviceptr address, size_t value)
{
    static struct standin_kernel kernel = {"_Z5storePjm", 2, run_store};
    void *arguments[] = {&address, &value};
    REQUIRE(cuLaunchKernel((CUfunction)&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL) == CUDA_SUCCESS);
}

static void download(void *buffer)
{
    REQUIRE(cuMemcpyDtoH(buffer, on_device, BYTES) == CUDA_SUCCESS);
}

static void guard_pinned(unsigned value)
{
    launch_store((CUdeviceptr)pinned, value);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

static void waits(void)
{
    struct timespec now;
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
        launch_store((CUdeviceptr)pinned, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed host_read
        REQUIRE(pinned[0] == round);
        REQUIRE(cuMemcpyHtoDAsync(on_device, pinned, BYTES, NULL) == CUDA_SUCCESS);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed host_write
        pinned[1] = round;
        launch_store(on_device, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed clock
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
}

static void copies(void)
{
    unsigned *table = calloc(WORDS, sizeof *table);
    unsigned *unread = malloc(BYTES);
    CUdeviceptr changed;
    REQUIRE(cuMemAlloc(&changed, BYTES) == CUDA_SUCCESS);
    for (unsigned round = 1; round <= ROUNDS; round++) {
        REQUIRE(cuMemcpyHtoD(on_device, table, BYTES) == CUDA_SUCCESS); //! needless
        REQUIRE(cuMemcpyHtoD(changed, table, BYTES) == CUDA_SUCCESS);   //! needed content_changed
        launch_store(on_device, 0);
        launch_store(changed + BYTES / 2, round);
        REQUIRE(cuMemcpyDtoH(unread, changed, BYTES) == CUDA_SUCCESS); //! needless
    }
    free(unread);
    free(table);
}

static CUdeviceptr new_buffer(void)
{
    CUdeviceptr buffer;
    REQUIRE(cuMemAlloc(&buffer, BYTES) == CUDA_SUCCESS);
    return buffer;
}

static void stored_pointers(void)
{
    static unsigned data[WORDS] = {1};
    static struct {
        unsigned weights[WORDS / 2];
        CUdeviceptr input;
    } large;
    CUdeviceptr *result;
    CUdeviceptr *parameters;
    REQUIRE(cuMemAllocHost((void **)&result, sizeof *result) == CUDA_SUCCESS);
    REQUIRE(cuMemAllocHost((void **)&parameters, 2 * sizeof *parameters) == CUDA_SUCCESS);
    parameters[1] = new_buffer();
    REQUIRE(cuMemcpyHtoD(parameters[1], data, BYTES) == CUDA_SUCCESS); //! needed content_changed
    launch_store((CUdeviceptr)result, 1);
    launch_store((CUdeviceptr)parameters, 1);
    large.input = new_buffer();
    REQUIRE(cuMemcpyHtoD(large.input, data, BYTES) == CUDA_SUCCESS); //! needed content_changed
    REQUIRE(cuMemcpyHtoD(on_device, &large, sizeof large) == CUDA_SUCCESS);
    launch_store(on_device, 1);
}

static void *read_a_word(void *file)
{
    REQUIRE(read(*(int *)file, &pinned[1], sizeof *pinned) == sizeof *pinned);
    return NULL;
}

static void launch_during_io(void)
{
    int ends[2];
    pthread_t reader;
    guard_pinned(1);
    REQUIRE(pipe(ends) == 0);
    REQUIRE(pthread_create(&reader, NULL, read_a_word, &ends[0]) == 0);
    usleep(100000);
    launch_store(on_device, 1);
    REQUIRE(write(ends[1], "word", sizeof *pinned) == sizeof *pinned);
    pthread_join(reader, NULL);
}

static void file_names(void)
{
    char *name = memcpy(&pinned[1], "/dev/null", sizeof "/dev/null");
    guard_pinned(1);
    REQUIRE(open(name, O_RDONLY) >= 0);
    guard_pinned(2);
    FILE *file = fopen(name, "r");
    REQUIRE(file && fclose(file) == 0);
}

static void *write_until_told(void *stop)
{
    while (!*(atomic_bool *)stop)
        ((volatile unsigned *)pinned)[0]++;
    return NULL;
}

static void write_while_guarding(void)
{
    atomic_bool stop = false;
    pthread_t writer;
    REQUIRE(pthread_create(&writer, NULL, write_until_told, &stop) == 0);
    for (int round = 0; round < 900; round++) {
        REQUIRE(cuMemcpyHtoDAsync(on_device, &pinned[512], 64, NULL) == CUDA_SUCCESS);
        usleep(1);
    }
    stop = true;
    pthread_join(writer, NULL);
}

static void file_io(void)
{
    unsigned *buffer = malloc(BYTES);
    FILE *file = tmpfile();
    struct iovec whole = {buffer, BYTES};
    download(buffer);
    REQUIRE(write(fileno(file), buffer, BYTES) == BYTES);
    download(buffer);
    REQUIRE(pread(fileno(file), buffer, BYTES, 0) == BYTES);
    download(buffer);
    REQUIRE(pwritev(fileno(file), &whole, 1, 0) == BYTES);
    download(buffer);
    REQUIRE(fwrite(buffer, 1, BYTES, file) == BYTES);
    rewind(file);
    download(buffer);
    REQUIRE(fread(buffer, 1, BYTES, file) == BYTES);
    fclose(file);
    free(buffer);
}

static void socket_io(void)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    guard_pinned(7);
    REQUIRE(send(ends[0], pinned, sizeof *pinned, 0) == sizeof *pinned);
    guard_pinned(8);
    REQUIRE(recv(ends[1], pinned, sizeof *pinned, 0) == sizeof *pinned);
    REQUIRE(pinned[0] == 7);
}

// The neighbours of a buffer go to a system call that no interposer sees.
static void shared_pages(void)
{
    static struct {
        int before[2];
        unsigned buffer[WORDS];
        int after[2];
    } data;
    unsigned on_stack[WORDS];
    download(data.buffer);
    REQUIRE(pipe(data.before) == 0 && pipe(data.after) == 0);
    download(on_stack);
    REQUIRE(pipe((int *)&on_stack[WORDS / 2]) == 0);
}

static void reused_memory(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *buffer = malloc(BYTES);
        download(buffer);
        buffer = realloc(buffer, (size_t)2 * BYTES);
        download(buffer);
        free(buffer);
        buffer = malloc(BYTES);
        REQUIRE(pipe((int *)(buffer + BYTES / 2)) == 0);
        free(buffer);
    }
    char *mapping = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    download(mapping);
    REQUIRE(mprotect(mapping, BYTES, PROT_READ) == 0);
    sink = (unsigned)mapping[0];
    REQUIRE(pipe((int *)mapping) != 0 && errno == EFAULT);
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void own_handler(void)
{
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, recover);
    for (volatile unsigned round = 0; round < 2; round++) {
        guard_pinned(round);
        REQUIRE(signal(SIGSEGV, recover) == recover);
        if (sigsetjmp(recovery, 1) != 0)
            continue;
        sink = pinned[0] + 1;
        *forbidden = 1;
        REQUIRE(false);
    }
    REQUIRE(sink == 2);
}

static void *read_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    REQUIRE(pinned[0] == 5);
    return unused;
}

static void threads(void)
{
    pthread_t readers[8];
    for (int round = 0; round < 400; round++) {
        guard_pinned(5);
        for (size_t i = 0; i < sizeof readers / sizeof readers[0]; i++)
            REQUIRE(pthread_create(&readers[i], NULL, read_with_signals_blocked, NULL) == 0);
        for (size_t i = 0; i < sizeof readers / sizeof readers[0]; i++)
            pthread_join(readers[i], NULL);
    }
}

static void forks(void)
{
    int status;
    guard_pinned(9);
    if (fork() == 0)
        exit(pinned[0] != 9);
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void keeps_errno(void)
{
    guard_pinned(1);
    errno = EDOM;
    sink = *(volatile unsigned *)pinned;
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS && errno == EDOM);
}

static void crashes(void)
{
    guard_pinned(1);
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void many_calls(void)
{
    for (int i = 0; i < 20000; i++)
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {
        {"waits", waits},
        {"copies", copies},
        {"stored_pointers", stored_pointers},
        {"launch_during_io", launch_during_io},
        {"file_names", file_names},
        {"write_while_guarding", write_while_guarding},
        {"file_io", file_io},
        {"socket_io", socket_io},
        {"shared_pages", shared_pages},
        {"reused_memory", reused_memory},
        {"own_handler", own_handler},
        {"threads", threads},
        {"forks", forks},
        {"keeps_errno", keeps_errno},
        {"crashes", crashes},
        {"many_calls", many_calls},
    };
    REQUIRE(count == 2 && cuInit(0) == CUDA_SUCCESS);
    REQUIRE(cuMemAlloc(&on_device, BYTES) == CUDA_SUCCESS);
    REQUIRE(cuMemAllocHost((void **)&pinned, BYTES) == CUDA_SUCCESS);
    for (size_t i = 0; i < sizeof programs / sizeof programs[0]; i++) {
        if (strcmp(programs[i].name, arguments[1]) == 0) {
            programs[i].run();
            return 0;
        }
    }
    return 2;
}
