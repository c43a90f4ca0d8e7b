// Gives a recording the costs of this machine's GPU. They are measured once, which takes about a second, and
// cached under $XDG_CACHE_HOME/cuadvise for each host, GPU and driver.
#pragma once

#include "store/recording.h"

// Adds nothing if they cannot be measured. The recording's host must be set.
void calibration_add(struct recording *recording);
