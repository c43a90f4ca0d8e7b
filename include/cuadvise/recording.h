// Reads a file that `cuadvise record` wrote: its threads, their calls with stacks and waiting times, and the
// GPU's work. Link with -lcuadvise-recording. It needs neither a GPU nor the CUDA Toolkit.
//
// Things are numbered from 0 and refer to each other by number. A function that takes a number returns NULL
// past the end. All that is returned lives until the recording is closed and never changes, so several
// threads may read at once. No string is NULL: an unknown one is empty. Times count from the moment when the
// first process initialized CUDA. The library neither prints nor exits.
//
// Later releases only add: functions, kinds of work, and members at the end of a struct. The library owns
// every struct, so never make one, take its size, or step from one to the next.
#ifndef CUADVISE_RECORDING_H
#define CUADVISE_RECORDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Grows with every addition. A member may be read if cuadvise_recording_version() is at least the version
// that brought it.
#define CUADVISE_RECORDING_VERSION 2

struct cuadvise_recording;

struct cuadvise_run {
    const char *command;
    const char *folder;
    const char *host;
    uint64_t unix_time; // in seconds
    size_t thread_count;
    size_t call_count;
    size_t work_count;
    int exit_status;
    bool is_complete; // false if records were lost, or a process ended without running its exit handlers
};

struct cuadvise_thread {
    const char *executable;
    uint64_t process_id;
    uint64_t thread_id; // as gettid() gave it
};

// One call of the driver, or an error query. A runtime function that makes several is given once for each.
// Calls are sorted by process, and each thread's are in the order in which it made them.
struct cuadvise_recorded_call {
    const char *name;        // as the program called it: "cudaFree"
    const char *driver_name; // "cuMemFree"; empty for an error query
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t waiting_ns; // the part of it during which earlier GPU work that it waits for was still running
    size_t thread;
    size_t frame_count;
    size_t site_depth; // of the frame by which reports name the call: the nearest line of the user's own
    size_t first_work; // the GPU work that it gave has consecutive numbers
    size_t work_count;
};

struct cuadvise_frame {
    const char *function;
    const char *file;
    const char *module; // the executable or the library
    uint64_t offset;    // within the module
    uint32_t line;      // 0 if unknown
    bool is_inlined;    // into the next frame
};

enum cuadvise_work_kind {
    CUADVISE_WORK_KERNEL = 0,
    CUADVISE_WORK_UPLOAD = 1,
    CUADVISE_WORK_DOWNLOAD = 2,
    CUADVISE_WORK_DEVICE_COPY = 3,
    CUADVISE_WORK_MEMSET = 4
};

struct cuadvise_work {
    const char *name; // a kernel's; otherwise empty
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t bytes; // 0 for a kernel
    size_t call;
    uint32_t device;
    uint32_t stream; // the call's; no two streams of a recording have the same number
    enum cuadvise_work_kind kind;
    bool is_estimated; // its times follow those of its loop's timed rounds. Since version 2
};

// Reads and checks the whole file. On failure it returns NULL, and writes the cause and the next step to
// `message`, cut to fit. `message` may be NULL.
struct cuadvise_recording *cuadvise_recording_open(const char *path, char *message, size_t message_bytes);

// Takes NULL too.
void cuadvise_recording_close(struct cuadvise_recording *recording);

const struct cuadvise_run *cuadvise_recording_run(const struct cuadvise_recording *recording);
const struct cuadvise_thread *cuadvise_recording_thread(const struct cuadvise_recording *recording,
                                                        size_t thread);
const struct cuadvise_recorded_call *cuadvise_recording_call(const struct cuadvise_recording *recording,
                                                             size_t call);
const struct cuadvise_work *cuadvise_recording_work(const struct cuadvise_recording *recording, size_t work);

// Depth 0 is the innermost frame of the call's stack.
const struct cuadvise_frame *cuadvise_recording_frame(const struct cuadvise_recording *recording, size_t call,
                                                      size_t depth);

// The CUADVISE_RECORDING_VERSION of the library that is loaded.
unsigned cuadvise_recording_version(void);

#ifdef __cplusplus
}
#endif

#endif
