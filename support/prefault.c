#include "support/prefault.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// In steps, as the kernel keeps other threads from changing their mappings during each. Before Linux 5.14 it
// refuses, and the pages come with the first writes.
static void populate(void *argument)
{
    const int populate_write = 23; // MADV_POPULATE_WRITE, which older headers lack
    const size_t step_bytes = 4 << 20;
    const struct prefault *prefault = argument;
    for (size_t done = 0; done < prefault->bytes && !prefault->should_stop; done += step_bytes)
        madvise(prefault->start + done, LESSER(step_bytes, prefault->bytes - done), populate_write);
}

void prefault_start(struct prefault *prefault, void *items, size_t count, size_t item_bytes)
{
    size_t header_bytes = (uintptr_t)items % (size_t)getpagesize();
    prefault->should_stop = false;
    prefault->start = (char *)items - header_bytes;
    prefault->bytes = count > 0 ? header_bytes + count * item_bytes : 0;
    side_task_start(&prefault->task, populate, prefault, count);
}

void prefault_finish(struct prefault *prefault)
{
    prefault->should_stop = true;
    side_task_finish(&prefault->task);
}
