// What kernels print. It waits in a buffer that holds the latest 4,096 calls of printf, until the host waits.
#pragma once

// The lines of one kernel.
struct device_output {
    struct printed_line *first;
    struct printed_line *last;
    unsigned count;
};

// In between, standard output goes to `output`.
void device_output_begin(struct device_output *output);
void device_output_end(void);

// Moves a kernel's lines into the buffer.
void device_output_keep(struct device_output *output);
void device_output_flush(void);
