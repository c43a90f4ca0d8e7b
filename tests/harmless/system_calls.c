// Watched memory in any system call, however the C library comes to make it.
#include <fcntl.h>
#include <link.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>

#include "scenario.h"

#define GUARDED(condition) (guard_pinned(1), REQUIRE(condition))

static int ends[2];

static void give_direct_arguments(void *room)
{
    GUARDED(getentropy(room, 256) == 0);
    GUARDED(fstat(ends[0], room) == 0);
    GUARDED(getcwd(room, 4096) == room);
    GUARDED(readlink("/proc/self/exe", room, 4096) > 0);
    GUARDED(uname(room) == 0);
    GUARDED(pipe(room) == 0);
    GUARDED(syscall(SYS_write, ends[1], room, 100) == 100);
    GUARDED(ioctl(ends[0], FIONREAD, room) == 0 && *(int *)room == 100);
    GUARDED(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, room) == 0);
    GUARDED(syscall(SYS_futex, room, FUTEX_WAIT, -1, NULL) == -1 && errno == EAGAIN);
    GUARDED(getsockopt(ends[0], SOL_SOCKET, SO_TYPE, room, &(socklen_t){sizeof(int)}) == 0);
    *(struct pollfd *)room = (struct pollfd){ends[0], POLLIN};
    GUARDED(poll(room, 1, 0) == 1);
}

static void give_pointers_within_arguments(char *room)
{
    struct iovec *part = (struct iovec *)room;
    *part = (struct iovec){room + BYTES / 2, 1};
    GUARDED(writev(ends[1], part, 1) == 1);

    struct msghdr message = {.msg_iov = &(struct iovec){"x", 1},
                             .msg_iovlen = 1,
                             .msg_control = room,
                             .msg_controllen = CMSG_SPACE(sizeof(int))};
    *(struct cmsghdr *)room = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA((struct cmsghdr *)room), &(int){STDERR_FILENO}, sizeof(int));
    GUARDED(sendmsg(ends[1], &message, 0) == 1);

    int status;
    pid_t child;
    char *arguments[] = {"sh", "-c", memcpy(room, "exit 7", sizeof "exit 7"), NULL};
    GUARDED(posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

// The name begins on a page whose guard is gone.
static void give_a_name_across_pages(void)
{
    char *page_end = (char *)pinned + getpagesize();
    char *name = memcpy(page_end - 2, "/dev/null", sizeof "/dev/null");
    GUARDED(write(ends[1], pinned, 1) == 1 && chdir(name) == -1 && errno == ENOTDIR);
}

static void give_a_message_if_there_are_queues(char *room)
{
    char name[32];
    snprintf(name, sizeof name, "/cuadvise-test-%d", (int)getpid());
    mqd_t queue = mq_open(name, O_CREAT | O_EXCL | O_RDWR | O_NONBLOCK, 0600, NULL);
    if (queue >= 0)
        GUARDED(mq_unlink(name) == 0 && mq_send(queue, room, 100, 0) == 0);
}

SCENARIO(calls_of_every_kind)
{
    void *room = &pinned[16];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    give_direct_arguments(room);
    give_pointers_within_arguments(room);
    give_a_name_across_pages();
    give_a_message_if_there_are_queues(room);
#if __GLIBC_PREREQ(2, 36)
    guard_pinned(1);
    arc4random_buf(pinned, BYTES);
#endif
    FILE *stream = tmpfile();
    REQUIRE(setvbuf(stream, room, _IOFBF, 4096) == 0 && fputs("text", stream) >= 0);
    GUARDED(fclose(stream) == 0);
}

SCENARIO(bad_pointers)
{
    void *bad = (void *)forbidden_page();
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    guard_pinned(1);
    REQUIRE(writev(ends[1], bad, 1) == -1 && errno == EFAULT);
    REQUIRE(sendmsg(ends[1], bad, 0) == -1 && errno == EFAULT);
    REQUIRE(sendmsg(ends[1], &(struct msghdr){.msg_iov = bad, .msg_iovlen = 1}, 0) == -1 && errno == EFAULT);
    REQUIRE(syscall(SYS_writev, ends[1], -8L, 1) == -1 && errno == EFAULT);
    REQUIRE(chdir(bad) == -1 && errno == EFAULT);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void run_thread(void *(*function)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

SCENARIO(other_calls_leave_guards_standing)
{
    struct stat status;
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store((CUdeviceptr)pinned, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
        FILE *stream = tmpfile();
        REQUIRE(fputs("text", stream) >= 0 && !isatty(fileno(stream)) && fclose(stream) == 0);
        REQUIRE(stat(".", &status) == 0 && usleep(1) == 0 && poll(NULL, 0, 0) == 0);
        run_thread(do_nothing);
    }
}

static void *read_a_word(void *unused)
{
    REQUIRE(read(ends[0], &pinned[1], sizeof *pinned) == sizeof *pinned);
    return unused;
}

static sem_t handler_ran;

static void make_a_call(int number)
{
    struct stat status;
    if (fstat(ends[0], &status) == 0 && number == SIGUSR1)
        sem_post(&handler_ran);
}

// The kernel resumes the read by itself.
SCENARIO(restarted_call)
{
    pthread_t reader;
    REQUIRE(pipe(ends) == 0 && sem_init(&handler_ran, 0, 0) == 0 && signal(SIGUSR1, make_a_call) != SIG_ERR);
    REQUIRE(pthread_create(&reader, NULL, read_a_word, NULL) == 0);
    usleep(100000);
    REQUIRE(pthread_kill(reader, SIGUSR1) == 0 && sem_wait(&handler_ran) == 0);
    guard_pinned(1);
    REQUIRE(write(ends[1], "word", sizeof *pinned) == sizeof *pinned);
    pthread_join(reader, NULL);
}

static atomic_bool should_stop;

static void *fill_until_stopped(void *unused)
{
    while (!should_stop)
        REQUIRE(getentropy(&pinned[16], 256) == 0 && sched_yield() == 0);
    return unused;
}

SCENARIO(calls_while_guarding)
{
    pthread_t filler;
    guard_pinned(1);
    REQUIRE(pthread_create(&filler, NULL, fill_until_stopped, NULL) == 0);
    usleep(100000);
    for (unsigned round = 0; goes_on(round, 20000); round++)
        guard_pinned(round);
    should_stop = true;
    pthread_join(filler, NULL);
}

static void fill_in_handler(int number)
{
    (void)number;
    REQUIRE(getentropy(&pinned[16], 16) == 0);
}

// Signals often arrive just as the collector changes a guard.
SCENARIO(calls_from_a_handler)
{
    const struct timespec period = {.tv_nsec = 500000};
    struct sigevent to_this_thread = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};
    to_this_thread._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    const struct sigaction action = {.sa_handler = fill_in_handler, .sa_flags = SA_RESTART};
    timer_t timer;
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
    REQUIRE(timer_create(CLOCK_MONOTONIC, &to_this_thread, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    for (unsigned round = 0; goes_on(round, 20000); round++) {
        guard_pinned(round);
        sink = pinned[0];
    }
    REQUIRE(timer_delete(timer) == 0);
}

static void *make_a_rare_call(void *unused)
{
    REQUIRE(getgroups(0, NULL) >= 0);
    return unused;
}

static int wait_for_a_rare_call(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)library;
    (void)size;
    (void)unused;
    run_thread(make_a_rare_call);
    return 1;
}

SCENARIO(rare_call_while_the_loader_is_locked)
{
    guard_pinned(1);
    dl_iterate_phdr(wait_for_a_rare_call, NULL);
}

static void call_with_little_room(void)
{
    REQUIRE(close(open("/dev/null", O_RDONLY)) == 0 && getgroups(0, NULL) >= 0);
}

// As a coroutine has. Neither call has to do with a buffer.
SCENARIO(small_stack)
{
    const size_t stack_bytes = 12 << 10;
    const size_t page_bytes = (size_t)getpagesize();
    ucontext_t caller;
    ucontext_t coroutine;
    char *room =
        mmap(NULL, page_bytes + stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(room, page_bytes, PROT_NONE) == 0 && getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = room + page_bytes, .ss_size = stack_bytes};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, call_with_little_room, 0);
    guard_pinned(1);
    REQUIRE(swapcontext(&caller, &coroutine) == 0);
}

static void *live_on(void *started)
{
    sem_post(started);
    pause();
    return NULL;
}

// There are more than the collector has room for at once. Others stay alive, as a driver's or a pool's do.
SCENARIO(ended_threads)
{
    const int living_threads = 8;
    static sem_t started;
    pthread_t thread;
    sem_init(&started, 0, 0);
    for (int i = 0; i < living_threads; i++)
        REQUIRE(pthread_create(&thread, NULL, live_on, &started) == 0 && sem_wait(&started) == 0);
    for (unsigned round = 0; goes_on(round, 9000); round++)
        run_thread(do_nothing);
    GUARDED(pinned[0] == 1);
}

SCENARIO(kernels_asynchronous_io)
{
    unsigned long queue = 0;
    guard_pinned(1);
    syscall(SYS_io_setup, 1, &queue);
}

// Runs the scenario that the argument names, under Linux's "memory deny write execute".
SCENARIO(forbids_new_code)
{
    const int set_policy = 65;
    REQUIRE(prctl(set_policy, 1UL, 0UL, 0UL, 0UL) == 0);
    execl(program_arguments[0], program_arguments[0], program_arguments[2], NULL);
    REQUIRE(false);
}
