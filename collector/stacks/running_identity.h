// Tells which build of a module the process runs, whatever has become of its file since.
#pragma once

#include <link.h>

#include "module_identity.h"

// Only for a callback of dl_iterate_phdr, whose lock covers this. `start` is the module's lowest address.
struct module_identity running_identity_of(const struct dl_phdr_info *info, uintptr_t start);
