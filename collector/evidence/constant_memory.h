// Knows what __constant__ variables hold, without asking the device.
//
// Kernels only read those, so each change is a call that the collector sees. A hash on the host then does the
// work of device_check.h, whose two launches cost more than a small upload does.
#pragma once

#include "collector/evidence/address_map.h"
#include "inject/call.h"

// For each variable of a module that is loaded. NULL stands for all those of a module that cannot be read.
void constant_memory_note_variable(const char *name, bool is_constant);

// Whether every variable of this name is constant.
bool constant_memory_has_name(const char *name);

// Before an upload, with a hash of the bytes that it will bring. True if its destination holds them already.
bool constant_memory_holds(const struct spool_touch *destination, const uint64_t hash[2]);

// After every call, also one that failed.
void constant_memory_after_call(const struct call *call);
