// Catches the calling thread's next access to one byte, with two of the processor's debug registers.
//
// No page changes and no signal is sent, so the byte may be anywhere, on a stack too. Other threads and
// system calls are not seen: a watchpoint can show an access, and never that there was none.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct watchpoint_counter {
    int file;
    uint64_t id;
};

struct watchpoint {
    struct watchpoint_counter accesses;
    struct watchpoint_counter writes;
};

enum first_access {
    FIRST_ACCESS_NONE,
    FIRST_ACCESS_READ,
    FIRST_ACCESS_WRITE,
    FIRST_ACCESS_LOST, // the program has closed our descriptor
};

void watchpoints_init(bool may_use);

// Linux takes milliseconds to set up the first one. Call this early, on a thread that is not the program's.
void watchpoints_prepare(void);

// False if the registers are in use, or if Linux refuses, which is noted once in the recording.
bool watchpoint_set(struct watchpoint *watchpoint, uintptr_t address);

enum first_access watchpoint_look(const struct watchpoint *watchpoint);
void watchpoint_remove(const struct watchpoint *watchpoint);
