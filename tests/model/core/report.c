#include "report.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "hash.h"

enum {
    MOST_CLOCK_READS = 4096
};

static uint64_t clock_reads[MOST_CLOCK_READS];
static atomic_size_t clock_read_count;
static uint64_t kernel_count;
static uint64_t kernel_digest;
static uint64_t host_digest;
static uint64_t fault_count;
static uint64_t printed_count;
static _Atomic uint64_t refusal_count;

void report_clock_read(uint64_t awaited_kernels)
{
    size_t index = clock_read_count++;
    if (index < MOST_CLOCK_READS)
        clock_reads[index] = awaited_kernels;
}

// A sum, since kernels of different streams may run in any order.
void report_kernel(uint64_t digest)
{
    kernel_count++;
    kernel_digest += digest;
}

void report_host_read(uint32_t value)
{
    host_digest = hash_step(host_digest, value);
}

void report_printed(uint64_t line_count)
{
    printed_count += line_count;
}

void report_device_fault(void)
{
    fault_count++;
}

void report_refused_call(void)
{
    refusal_count++;
}

void report_print(uint64_t memory_digest)
{
    fprintf(stderr,
            "\nmodel: kernels %" PRIu64 "\nmodel: kernel_reads %" PRIx64 "\nmodel: host_reads %" PRIx64
            "\nmodel: device_memory %" PRIx64 "\nmodel: faults %" PRIu64 "\nmodel: refused_calls %" PRIu64
            "\nmodel: printed_lines %" PRIu64 "\nmodel: clock_reads",
            kernel_count, kernel_digest, host_digest, memory_digest, fault_count, refusal_count,
            printed_count);
    for (size_t i = 0; i < clock_read_count && i < MOST_CLOCK_READS; i++)
        fprintf(stderr, " %" PRIu64, clock_reads[i]);
    fputc('\n', stderr);
}
