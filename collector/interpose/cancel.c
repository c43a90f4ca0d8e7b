// A cancellation may find its thread in a stub of the hook. Unless the unwinder knows the stubs, it stops
// there, and the thread ends without its destructors.
#include <dlfcn.h>
#include <pthread.h>

#include "collector/hook/hook.h"
#include "collector/spool/thread_state.h"
#include "inject/next_symbol.h"

static _Atomic(frames_reader) register_frames;

static void register_stubs(void)
{
    hook_list_stub_frames(register_frames);
}

// Not before it is needed: once libgcc has been given a table, it takes a lock for each frame of each
// exception. The C library loads the same unwinder at this point.
static void describe_stubs_to_unwinder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!register_frames) {
        void *unwinder = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
        register_frames = unwinder ? (frames_reader)dlsym(unwinder, "__register_frame") : NULL;
    }
    if (register_frames)
        pthread_once(&once, register_stubs);
}

EXPORTED int pthread_cancel(pthread_t thread)
{
    struct interruption interruption = collector_enter();
    __typeof__(&pthread_cancel) cancel = NEXT(pthread_cancel);
    describe_stubs_to_unwinder();
    collector_leave(interruption);
    return cancel(thread);
}
