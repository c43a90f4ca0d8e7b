// Attributes for code that lives in another's process, and the length of an array.
#pragma once

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

// For a function that reads what another thread may be writing, and copes with any value.
#define RACES_BY_DESIGN __attribute__((no_sanitize("thread")))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
