// System calls and stdio on watched memory.
#include <aio.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "collector/hook/system_call.h"
#include "scenario.h"

static void *read_a_word(void *file)
{
    REQUIRE(read(*(int *)file, &pinned[1], sizeof *pinned) == sizeof *pinned);
    return NULL;
}

SCENARIO(launch_during_io)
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

SCENARIO(file_names)
{
    char *name = memcpy(&pinned[1], "/dev/null", sizeof "/dev/null");
    guard_pinned(1);
    REQUIRE(open(name, O_RDONLY) >= 0);
    guard_pinned(2);
    FILE *file = fopen(name, "r");
    REQUIRE(file && fclose(file) == 0);
}

#define AFTER_DOWNLOAD(transfer) (download(buffer), REQUIRE((transfer) == BYTES))

SCENARIO(file_io)
{
    unsigned *buffer = malloc(BYTES);
    FILE *stream = tmpfile();
    int file = fileno(stream);
    struct iovec halves[] = {{buffer, BYTES / 2}, {buffer + WORDS / 2, BYTES / 2}};
    AFTER_DOWNLOAD(write(file, buffer, BYTES));
    AFTER_DOWNLOAD(writev(file, halves, 2));
    AFTER_DOWNLOAD(pwrite(file, buffer, BYTES, 0));
    AFTER_DOWNLOAD(pwritev(file, halves, 2, 0));
    AFTER_DOWNLOAD(pread(file, buffer, BYTES, 0));
    AFTER_DOWNLOAD(preadv(file, halves, 2, 0));
    REQUIRE(lseek(file, 0, SEEK_SET) == 0);
    AFTER_DOWNLOAD(read(file, buffer, BYTES));
    AFTER_DOWNLOAD(readv(file, halves, 2));
    AFTER_DOWNLOAD(fwrite(buffer, 1, BYTES, stream));
    rewind(stream);
    AFTER_DOWNLOAD(fread(buffer, 1, BYTES, stream));
    fclose(stream);
    free(buffer);
}

SCENARIO(socket_io)
{
    int ends[2];
    struct iovec word = {pinned, sizeof *pinned};
    struct mmsghdr message = {{.msg_iov = &word, .msg_iovlen = 1}};
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    guard_pinned(1);
    REQUIRE(send(ends[0], pinned, sizeof *pinned, 0) == sizeof *pinned);
    guard_pinned(2);
    REQUIRE(sendmsg(ends[0], &message.msg_hdr, 0) == sizeof *pinned);
    guard_pinned(3);
    REQUIRE(sendmmsg(ends[0], &message, 1, 0) == 1);
    guard_pinned(0);
    REQUIRE(recv(ends[1], pinned, sizeof *pinned, 0) == sizeof *pinned && pinned[0] == 1);
    guard_pinned(0);
    REQUIRE(recvmsg(ends[1], &message.msg_hdr, 0) == sizeof *pinned && pinned[0] == 2);
    guard_pinned(0);
    REQUIRE(recvmmsg(ends[1], &message, 1, 0, NULL) == 1 && pinned[0] == 3);
}

SCENARIO(output_needs_the_wait)
{
    int file = fileno(tmpfile());
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store((CUdeviceptr)pinned, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed host_read
        REQUIRE(write(file, pinned, BYTES) == BYTES);
        launch_store((CUdeviceptr)pinned, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed host_write
        REQUIRE(pread(file, pinned, BYTES, 0) == BYTES);
    }
}

SCENARIO(asynchronous_io)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    struct aiocb request = {.aio_fildes = ends[0], .aio_buf = &pinned[1], .aio_nbytes = sizeof *pinned};
    guard_pinned(1);
    REQUIRE(aio_read(&request) == 0);
    guard_pinned(2);
    REQUIRE(write(ends[1], "word", sizeof *pinned) == sizeof *pinned);
    while (aio_error(&request) == EINPROGRESS)
        usleep(1000);
    REQUIRE(aio_return(&request) == sizeof *pinned);
}

// The library, which the argument names, is loaded while a guard stands. Its calls may pass no hook.
SCENARIO(late_library_with_own_system_calls)
{
    guard_pinned(1);
    REQUIRE(dlopen(program_arguments[2], RTLD_NOW) != NULL);
    int file = open("written", O_WRONLY | O_CREAT, 0600);
    REQUIRE(DIRECT_CALL(write, file, (uintptr_t)pinned, BYTES) == BYTES);
    guard_pinned(2);
    REQUIRE(DIRECT_CALL(write, file, (uintptr_t)pinned, BYTES) == BYTES);
}
