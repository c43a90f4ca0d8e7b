#include "guards.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "settings.h"

enum {
    MOST_GUARDS = 4096,
    ALL_RIGHTS = PROT_READ | PROT_WRITE,
};

struct guard {
    uintptr_t start;
    uintptr_t end;
    int rights;
};

// They do not overlap. A fault handler changes them, so they are not on the heap.
static struct guard guards[MOST_GUARDS];
static size_t guard_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// Not through the C library, whose system calls the collector sees.
static int set_rights(uintptr_t start, uintptr_t end, int rights)
{
#ifdef __x86_64__
    long result = SYS_mprotect;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(start), "S"(end - start), "d"((long)rights)
                     : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = (long)start;
    register uintptr_t bytes __asm__("x1") = end - start;
    register long wanted __asm__("x2") = rights;
    register long number __asm__("x8") = SYS_mprotect;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(bytes), "r"(wanted), "r"(number) : "memory");
#endif
    int error = (int)-result;
    if (error != 0)
        errno = error;
    return error != 0 ? -1 : 0;
}

static void add(struct guard guard)
{
    if (guard_count == MOST_GUARDS)
        give_up("too many ranges are protected");
    if (guard.start < guard.end)
        guards[guard_count++] = guard;
}

static void cut_out(uintptr_t start, uintptr_t end)
{
    for (size_t i = guard_count; i-- > 0;) {
        struct guard old = guards[i];
        if (old.end <= start || old.start >= end)
            continue;
        guards[i] = guards[--guard_count];
        add((struct guard){old.start, start, old.rights});
        add((struct guard){end, old.end, old.rights});
    }
}

int mprotect(void *address, size_t bytes, int rights)
{
    struct guard guard = {(uintptr_t)address, (uintptr_t)address + bytes, rights};
    pthread_mutex_lock(&lock);
    int result = set_rights(guard.start, guard.end, rights);
    if (result == 0)
        cut_out(guard.start, guard.end);
    if (result == 0 && (rights == PROT_NONE || rights == PROT_READ))
        add(guard);
    pthread_mutex_unlock(&lock);
    return result;
}

void guards_open(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < guard_count; i++)
        set_rights(guards[i].start, guards[i].end, ALL_RIGHTS);
    pthread_mutex_unlock(&lock);
}

void guards_restore(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < guard_count; i++)
        set_rights(guards[i].start, guards[i].end, guards[i].rights);
    pthread_mutex_unlock(&lock);
}
