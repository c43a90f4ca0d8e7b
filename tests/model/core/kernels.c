#include "kernels.h"

#include <setjmp.h>
#include <string.h>

#include "clock.h"
#include "reads.h"
#include "report.h"
#include "scheduler.h"
#include "settings.h"
#include "streams.h"

enum {
    MOST_PARAMETERS = 32,
    ARGUMENT_ALIGNMENT = 16,
    CLOCK_READ_NS = 100000,
    CYCLES_PER_CLOCK_READ = 190000,
};

struct queued_kernel {
    struct cudaModelKernel kernel;
    uint3 grid;
    uint3 block;
    _Alignas(ARGUMENT_ALIGNMENT) unsigned char arguments[];
};

struct queued_host_function {
    CUhostFn function;
    void *argument;
};

uint3 threadIdx, blockIdx, blockDim, gridDim;

static jmp_buf trap;
static uint64_t threads_clock_reads;

long long cudaModelClock(void)
{
    return (long long)threads_clock_reads++ * CYCLES_PER_CLOCK_READ;
}

void cudaModelTrap(void)
{
    longjmp(trap, 1);
}

static size_t argument_offset(const struct cudaModelKernel *kernel, size_t index)
{
    size_t offset = 0;
    for (size_t i = 0; i < index; i++)
        offset += (kernel->parameter_bytes[i] + ARGUMENT_ALIGNMENT - 1) & -(size_t)ARGUMENT_ALIGNMENT;
    return offset;
}

// Returns false after the last, with the index at the first again.
static bool advance(uint3 *index, uint3 size)
{
    index->x = (index->x + 1) % size.x;
    if (index->x == 0)
        index->y = (index->y + 1) % size.y;
    if (index->x == 0 && index->y == 0)
        index->z = (index->z + 1) % size.z;
    return index->x != 0 || index->y != 0 || index->z != 0;
}

// Returns the time of the slowest.
static uint64_t run_threads(struct queued_kernel *queued)
{
    void *arguments[MOST_PARAMETERS];
    uint64_t most_clock_reads = 0;
    for (size_t i = 0; i < queued->kernel.parameter_count; i++)
        arguments[i] = queued->arguments + argument_offset(&queued->kernel, i);
    gridDim = queued->grid;
    blockDim = queued->block;
    blockIdx = threadIdx = (uint3){0};
    do {
        threads_clock_reads = 0;
        queued->kernel.call(queued->kernel.function, arguments);
        if (threads_clock_reads > most_clock_reads)
            most_clock_reads = threads_clock_reads;
    } while (advance(&threadIdx, blockDim) || advance(&blockIdx, gridDim));
    return most_clock_reads * CLOCK_READ_NS;
}

// A patch's own, in the place of a download. As on a GPU, its bytes do not come after a kernel has failed.
static bool stands_for_copy(const struct work *work)
{
    return strncmp(work->name, "send_to_host", strlen("send_to_host")) == 0;
}

static void run_kernel(struct work *work)
{
    if (stands_for_copy(work) && scheduler_has_fault())
        return;
    device_output_begin(&work->output);
    reads_begin_kernel();
    if (setjmp(trap) == 0) {
        work->duration_ns += run_threads((struct queued_kernel *)work->details);
    } else {
        work->has_faulted = true;
        report_device_fault();
    }
    uint64_t digest = reads_end_kernel();
    if (!stands_for_copy(work))
        report_kernel(digest);
    device_output_end();
    report_printed(work->output.count);
}

struct work *kernel_work(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, void **arguments,
                         uint64_t least_duration_ns)
{
    if (kernel->parameter_count > MOST_PARAMETERS)
        give_up("a kernel has too many parameters");
    size_t detail_bytes = sizeof(struct queued_kernel) + argument_offset(kernel, kernel->parameter_count);
    struct work *work = work_new(WORK_KERNEL, run_kernel, detail_bytes);
    struct queued_kernel *queued = (struct queued_kernel *)work->details;
    *queued = (struct queued_kernel){*kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
    for (size_t i = 0; i < kernel->parameter_count; i++)
        memcpy(queued->arguments + argument_offset(kernel, i), arguments[i], kernel->parameter_bytes[i]);
    work->name = kernel->name;
    work->duration_ns = least_duration_ns;
    return work;
}

CUresult kernel_launch(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, void **arguments,
                       CUstream stream, uint64_t least_duration_ns)
{
    clock_spend(settings()->has_slow_launches && least_duration_ns > 0 ? SLOW_LAUNCH_NS : 0);
    return stream_add(stream, kernel_work(kernel, grid, block, arguments, least_duration_ns));
}

static void run_host_function(struct work *work)
{
    const struct queued_host_function *queued = (const struct queued_host_function *)work->details;
    queued->function(queued->argument);
}

CUresult kernel_launch_host_function(CUhostFn function, void *argument, CUstream stream)
{
    struct work *work = work_new(WORK_MARKER, run_host_function, sizeof(struct queued_host_function));
    *(struct queued_host_function *)work->details = (struct queued_host_function){function, argument};
    return stream_add(stream, work);
}
