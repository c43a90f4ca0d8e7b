// The program's I/O. A system call on a guarded page fails with EFAULT and raises no signal, so the guard is
// lifted first, and that counts as an access. stdio is here because it passes large buffers straight on.
#include <aio.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/io_ranges.h"
#include "collector/stacks/loaded_modules.h"
#include "inject/next_symbol.h"

#undef fread_unlocked
#undef fwrite_unlocked

// What calls become under _FORTIFY_SOURCE.
ssize_t __read_chk(int file, void *buffer, size_t bytes, size_t room);
ssize_t __pread_chk(int file, void *buffer, size_t bytes, off_t offset, size_t room);
ssize_t __pread64_chk(int file, void *buffer, size_t bytes, off64_t offset, size_t room);
ssize_t __recv_chk(int file, void *buffer, size_t bytes, size_t room, int flags);
ssize_t __recvfrom_chk(int file, void *buffer, size_t bytes, size_t room, int flags, __SOCKADDR_ARG sender,
                       socklen_t *sender_bytes);
size_t __fread_chk(void *buffer, size_t room, size_t size, size_t count, FILE *stream);
size_t __fread_unlocked_chk(void *buffer, size_t room, size_t size, size_t count, FILE *stream);

static void hand_over(struct io_call *call, const void *buffer, size_t bytes, unsigned touch_flags)
{
    io_ranges_add(call, (uintptr_t)buffer, bytes);
    host_events_access((uintptr_t)buffer, bytes, touch_flags);
}

static void hand_over_parts(struct io_call *call, const struct iovec *parts, long count, unsigned touch_flags)
{
    if (!parts || count > UIO_MAXIOV)
        return;
    for (long i = 0; i < count; i++)
        hand_over(call, parts[i].iov_base, parts[i].iov_len, touch_flags);
}

static void hand_over_message(struct io_call *call, const struct msghdr *message, unsigned touch_flags)
{
    if (message)
        hand_over_parts(call, message->msg_iov, (long)message->msg_iovlen, touch_flags);
}

static void hand_over_messages(struct io_call *call, const struct mmsghdr *messages, unsigned count,
                               unsigned touch_flags)
{
    for (unsigned i = 0; messages && i < count && i < UIO_MAXIOV; i++)
        hand_over_message(call, &messages[i].msg_hdr, touch_flags);
}

// The driver prints what kernels passed to printf during a wait, and then flushes it.
EXPORTED int fflush(FILE *stream)
{
    if (stream != stderr && loaded_modules_is_driver(__builtin_return_address(0)))
        collector.print_count++;
    return NEXT(fflush)(stream);
}

#define INTERPOSE(result, name, parameters, arguments, before) \
    EXPORTED result name parameters                            \
    {                                                          \
        struct io_call call = {0};                             \
        before;                                                \
        result answer = NEXT(name) arguments;                  \
        io_ranges_release(&call);                              \
        return answer;                                         \
    }
#define FILLS(buffer, bytes) hand_over(&call, buffer, bytes, TOUCH_WRITE)
#define DRAINS(buffer, bytes) hand_over(&call, buffer, bytes, TOUCH_READ)

#define RUNS_LATER guard_policy_give_up("the program uses asynchronous I/O")

// clang-format off
INTERPOSE(ssize_t, read, (int file, void *buffer, size_t bytes), (file, buffer, bytes), FILLS(buffer, bytes))
INTERPOSE(ssize_t, __read_chk, (int file, void *buffer, size_t bytes, size_t room),
          (file, buffer, bytes, room), FILLS(buffer, bytes))
INTERPOSE(ssize_t, pread, (int file, void *buffer, size_t bytes, off_t offset),
          (file, buffer, bytes, offset), FILLS(buffer, bytes))
INTERPOSE(ssize_t, pread64, (int file, void *buffer, size_t bytes, off64_t offset),
          (file, buffer, bytes, offset), FILLS(buffer, bytes))
INTERPOSE(ssize_t, __pread_chk, (int file, void *buffer, size_t bytes, off_t offset, size_t room),
          (file, buffer, bytes, offset, room), FILLS(buffer, bytes))
INTERPOSE(ssize_t, __pread64_chk, (int file, void *buffer, size_t bytes, off64_t offset, size_t room),
          (file, buffer, bytes, offset, room), FILLS(buffer, bytes))
INTERPOSE(ssize_t, getrandom, (void *buffer, size_t bytes, unsigned flags),
          (buffer, bytes, flags), FILLS(buffer, bytes))

INTERPOSE(ssize_t, write, (int file, const void *buffer, size_t bytes),
          (file, buffer, bytes), DRAINS(buffer, bytes))
INTERPOSE(ssize_t, pwrite, (int file, const void *buffer, size_t bytes, off_t offset),
          (file, buffer, bytes, offset), DRAINS(buffer, bytes))
INTERPOSE(ssize_t, pwrite64, (int file, const void *buffer, size_t bytes, off64_t offset),
          (file, buffer, bytes, offset), DRAINS(buffer, bytes))

INTERPOSE(ssize_t, readv, (int file, const struct iovec *parts, int count),
          (file, parts, count), hand_over_parts(&call, parts, count, TOUCH_WRITE))
INTERPOSE(ssize_t, preadv, (int file, const struct iovec *parts, int count, off_t offset),
          (file, parts, count, offset), hand_over_parts(&call, parts, count, TOUCH_WRITE))
INTERPOSE(ssize_t, preadv64, (int file, const struct iovec *parts, int count, off64_t offset),
          (file, parts, count, offset), hand_over_parts(&call, parts, count, TOUCH_WRITE))
INTERPOSE(ssize_t, preadv2, (int file, const struct iovec *parts, int count, off_t offset, int flags),
          (file, parts, count, offset, flags), hand_over_parts(&call, parts, count, TOUCH_WRITE))
INTERPOSE(ssize_t, preadv64v2, (int file, const struct iovec *parts, int count, off64_t offset, int flags),
          (file, parts, count, offset, flags), hand_over_parts(&call, parts, count, TOUCH_WRITE))
INTERPOSE(ssize_t, writev, (int file, const struct iovec *parts, int count),
          (file, parts, count), hand_over_parts(&call, parts, count, TOUCH_READ))
INTERPOSE(ssize_t, pwritev, (int file, const struct iovec *parts, int count, off_t offset),
          (file, parts, count, offset), hand_over_parts(&call, parts, count, TOUCH_READ))
INTERPOSE(ssize_t, pwritev64, (int file, const struct iovec *parts, int count, off64_t offset),
          (file, parts, count, offset), hand_over_parts(&call, parts, count, TOUCH_READ))
INTERPOSE(ssize_t, pwritev2, (int file, const struct iovec *parts, int count, off_t offset, int flags),
          (file, parts, count, offset, flags), hand_over_parts(&call, parts, count, TOUCH_READ))
INTERPOSE(ssize_t, pwritev64v2, (int file, const struct iovec *parts, int count, off64_t offset, int flags),
          (file, parts, count, offset, flags), hand_over_parts(&call, parts, count, TOUCH_READ))

INTERPOSE(ssize_t, recv, (int file, void *buffer, size_t bytes, int flags),
          (file, buffer, bytes, flags), FILLS(buffer, bytes))
INTERPOSE(ssize_t, __recv_chk, (int file, void *buffer, size_t bytes, size_t room, int flags),
          (file, buffer, bytes, room, flags), FILLS(buffer, bytes))
INTERPOSE(ssize_t, recvfrom,
          (int file, void *buffer, size_t bytes, int flags, __SOCKADDR_ARG sender, socklen_t *sender_bytes),
          (file, buffer, bytes, flags, sender, sender_bytes), FILLS(buffer, bytes))
INTERPOSE(ssize_t, recvmsg, (int file, struct msghdr *message, int flags),
          (file, message, flags), hand_over_message(&call, message, TOUCH_WRITE))
INTERPOSE(ssize_t, send, (int file, const void *buffer, size_t bytes, int flags),
          (file, buffer, bytes, flags), DRAINS(buffer, bytes))
INTERPOSE(ssize_t, sendto,
          (int file, const void *buffer, size_t bytes, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_bytes),
          (file, buffer, bytes, flags, to, to_bytes), DRAINS(buffer, bytes))
INTERPOSE(ssize_t, sendmsg, (int file, const struct msghdr *message, int flags),
          (file, message, flags), hand_over_message(&call, message, TOUCH_READ))

INTERPOSE(ssize_t, __recvfrom_chk,
          (int file, void *buffer, size_t bytes, size_t room, int flags, __SOCKADDR_ARG sender,
           socklen_t *sender_bytes),
          (file, buffer, bytes, room, flags, sender, sender_bytes), FILLS(buffer, bytes))
INTERPOSE(int, recvmmsg,
          (int file, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout),
          (file, messages, count, flags, timeout), hand_over_messages(&call, messages, count, TOUCH_WRITE))
INTERPOSE(int, sendmmsg, (int file, struct mmsghdr *messages, unsigned count, int flags),
          (file, messages, count, flags), hand_over_messages(&call, messages, count, TOUCH_READ))
INTERPOSE(ssize_t, vmsplice, (int file, const struct iovec *parts, size_t count, unsigned flags),
          (file, parts, count, flags), hand_over_parts(&call, parts, (long)count, TOUCH_READ | TOUCH_WRITE))

INTERPOSE(int, aio_read, (struct aiocb *request), (request), RUNS_LATER)
INTERPOSE(int, aio_write, (struct aiocb *request), (request), RUNS_LATER)
INTERPOSE(int, aio_read64, (struct aiocb64 *request), (request), RUNS_LATER)
INTERPOSE(int, aio_write64, (struct aiocb64 *request), (request), RUNS_LATER)
INTERPOSE(int, lio_listio,
          (int mode, struct aiocb *const requests[__restrict_arr], int count, struct sigevent *notice),
          (mode, requests, count, notice), RUNS_LATER)
INTERPOSE(int, lio_listio64,
          (int mode, struct aiocb64 *const requests[__restrict_arr], int count, struct sigevent *notice),
          (mode, requests, count, notice), RUNS_LATER)

INTERPOSE(size_t, fread, (void *buffer, size_t size, size_t count, FILE *stream),
          (buffer, size, count, stream), FILLS(buffer, size * count))
INTERPOSE(size_t, fread_unlocked, (void *buffer, size_t size, size_t count, FILE *stream),
          (buffer, size, count, stream), FILLS(buffer, size * count))
INTERPOSE(size_t, __fread_chk, (void *buffer, size_t room, size_t size, size_t count, FILE *stream),
          (buffer, room, size, count, stream), FILLS(buffer, size * count))
INTERPOSE(size_t, __fread_unlocked_chk, (void *buffer, size_t room, size_t size, size_t count, FILE *stream),
          (buffer, room, size, count, stream), FILLS(buffer, size * count))
INTERPOSE(size_t, fwrite, (const void *buffer, size_t size, size_t count, FILE *stream),
          (buffer, size, count, stream), DRAINS(buffer, size * count))
INTERPOSE(size_t, fwrite_unlocked, (const void *buffer, size_t size, size_t count, FILE *stream),
          (buffer, size, count, stream), DRAINS(buffer, size * count))
// clang-format on
