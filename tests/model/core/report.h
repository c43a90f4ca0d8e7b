// What a run shows beyond its output and exit status. Unless the schedule is the timed one, it goes to
// standard error at the exit, in lines of the form "model: NAME VALUE".
#pragma once

#include <stdint.h>

void report_clock_read(uint64_t awaited_kernels);

// `digest` covers the values that it read, if the program was built to report its reads.
void report_kernel(uint64_t digest);
void report_host_read(uint32_t value);
void report_printed(uint64_t line_count);
void report_device_fault(void);
void report_refused_call(void);

void report_print(uint64_t memory_digest);
