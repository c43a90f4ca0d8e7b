// How the collector thins out a costly check. The analyzer goes by the same numbers.
#pragma once

enum {
    CHECKS_BEFORE_SAMPLING = 16, // of one call path
    CHECKED_ONE_IN = 31,         // a prime, so checks do not fall in step with a program's own period
    // Below this, what a download costs is the call, and a fault would cost as much again.
    LEAST_GUARDED_DOWNLOAD_BYTES = 16 << 10,
};
