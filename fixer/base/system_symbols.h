// Looks up symbols past this library's own `dlsym`, and finds the module that holds an address.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

// The C library's `dlsym`. Finding it calls nothing that a sanitizer intercepts, since one may be starting.
void *system_dlsym_address(void);
void *system_symbol(void *handle, const char *name);

// Whether the process has loaded one through which a network card could use the GPU's memory.
bool has_network_library(void);

// The monotonic clock, past any library that watches the program's clocks.
int64_t system_clock_ns(void);

struct module_place {
    const char *name; // without its folder; empty for the executable
    uintptr_t offset;
    uintptr_t start; // of the segment
    uintptr_t end;
};

bool module_place_find(uintptr_t address, struct module_place *place);
