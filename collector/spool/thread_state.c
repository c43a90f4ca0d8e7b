#include "collector/spool/thread_state.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inject/next_symbol.h"
#include "inject/thread_id.h"

THREAD_LOCAL struct thread_state *current_thread;
THREAD_LOCAL bool inside_collector;
THREAD_LOCAL bool inside_mpi;

static pthread_key_t exit_key;

static void end_thread(void *state)
{
    struct thread_state *thread = state;
    current_thread = NULL;
    spool_close(&thread->spool);
    NEXT(munmap)(thread, sizeof *thread);
}

__attribute__((constructor)) static void create_exit_key(void)
{
    pthread_key_create(&exit_key, end_thread);
}

struct interruption collector_enter(void)
{
    struct interruption interruption = {.saved_errno = errno, .was_inside = inside_collector};
    interruption.cancellation = cancellation_hold();
    inside_collector = true;
    return interruption;
}

void collector_leave(struct interruption interruption)
{
    inside_collector = interruption.was_inside;
    errno = interruption.saved_errno;
    cancellation_restore(interruption.cancellation);
}

struct thread_state *thread_state_get(void)
{
    if (current_thread)
        return current_thread;
    void *state =
        mmap(NULL, sizeof *current_thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (state == MAP_FAILED)
        return NULL;
    current_thread = state;
    current_thread->tid = (uint32_t)thread_id_get();
    pthread_setspecific(exit_key, state);
    return current_thread;
}

bool thread_key_is_new(struct thread_state *thread, uint64_t key)
{
    uint64_t *pair = &thread->known_keys[key % (KNOWN_KEY_SLOTS / 2) * 2];
    if (pair[0] == key || pair[1] == key)
        return false;
    pair[1] = pair[0];
    pair[0] = key;
    return true;
}

void thread_write_event(struct thread_state *thread, struct spool_event *event, size_t touch_count)
{
    event->overhead_ns = thread->overhead_ns < UINT32_MAX ? (uint32_t)thread->overhead_ns : UINT32_MAX;
    thread->overhead_ns = 0;
    thread->last_event_end_ns = event->end_ns;
    spool_append(&thread->spool, SPOOL_EVENT, event, sizeof *event + touch_count * sizeof event->touches[0],
                 NULL);
}

void thread_write_note(uint64_t flags, const char *message)
{
    struct thread_state *thread = thread_state_get();
    struct spool_note note = {.flags = flags};
    if (thread)
        spool_append(&thread->spool, SPOOL_NOTE, &note, sizeof note, message);
}
