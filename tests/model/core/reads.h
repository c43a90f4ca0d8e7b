// Digests what a program reads, for programs that print little. Such a program is compiled with
// -fsanitize=thread and linked with this library in place of the sanitizer's, so it reports each access.
//
// Reads of 4 bytes count: the wider ones hold addresses, which differ from run to run. All of a kernel's
// count, and the host's in memory that the device may have written.
#pragma once

#include <stddef.h>
#include <stdint.h>

void reads_watch(const void *start, size_t bytes);

void reads_begin_kernel(void);
uint64_t reads_end_kernel(void);
