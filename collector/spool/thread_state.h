// What the collector keeps for each thread, and the one way to append an event to its spool.
#pragma once

#include "collector/spool/cancellation.h"
#include "collector/spool/collector.h"
#include "collector/spool/spool_writer.h"

enum {
    KNOWN_KEY_SLOTS = 4096,
    MAX_NESTED_RANGES = 64,
    RANGE_NAME_BYTES = 240,
};

struct open_range {
    uint64_t start_ns;
    uint64_t key; // its domain if it was pushed, and otherwise its ID
    char name[RANGE_NAME_BYTES];
    bool counts_for_window;
};

struct thread_state {
    struct spool_writer spool;
    // The call in progress. Its touches follow, as a struct with a flexible array cannot be a member.
    _Alignas(struct spool_event) unsigned char call[sizeof(struct spool_event) +
                                                    SPOOL_MAX_TOUCHES * sizeof(struct spool_touch)];
    uint64_t known_keys[KNOWN_KEY_SLOTS]; // stacks and names that this thread has defined
    uint64_t overhead_ns;                 // since its last event ended
    uint64_t last_event_end_ns;
    uint64_t waits_at_clock_read;
    uint64_t driver_start_ns; // or 0 once that has its span
    struct open_range ranges[MAX_NESTED_RANGES];
    unsigned range_depth; // may be greater: deeper ones are not kept
    uint32_t tid;
    unsigned driver_depth;
    unsigned runtime_depth;
    uint16_t runtime_name;
    bool has_called_cuda;
};

// The calling thread's state, or NULL if it has none yet.
extern THREAD_LOCAL struct thread_state *current_thread;

// Set while the collector itself runs on this thread: its own calls are not the program's.
extern THREAD_LOCAL bool inside_collector;

// Set within an MPI call whose buffers are recorded. What MPI itself does there says nothing more.
extern THREAD_LOCAL bool inside_mpi;

struct interruption {
    struct cancellation cancellation;
    int saved_errno;
    bool was_inside;
};

// These bracket all work on a thread that is not ours. They set that flag, keep errno and hold cancellation
// off.
struct interruption collector_enter(void);
void collector_leave(struct interruption interruption);

// Makes the state on first use, without malloc. NULL if there is no memory.
struct thread_state *thread_state_get(void);

// True the first time that a thread meets a key, and now and then again: it then has to define it.
bool thread_key_is_new(struct thread_state *thread, uint64_t key);

// Appends an event with the touches that follow it, and charges the collector's time to it.
void thread_write_event(struct thread_state *thread, struct spool_event *event, size_t touch_count);

// Records facts about the process (enum process_flag), and a message for the user unless that is empty.
void thread_write_note(uint64_t flags, const char *message);

static inline bool thread_is_inside_cuda(const struct thread_state *thread)
{
    return thread && (thread->driver_depth > 0 || thread->runtime_depth > 0);
}
