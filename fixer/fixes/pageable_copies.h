// Makes a copy between pageable memory and the device faster, or finds that it need not be made. The call
// blocks as the driver's does.
#pragma once

#include "fixer/fixes/staging.h"

struct pageable_copy {
    struct transfer transfer;
    bool is_upload;
    bool is_blocking;
};

// False if the driver has to make it, which is also how a failure gets its status.
bool pageable_copy_try(const struct pageable_copy *copy);
