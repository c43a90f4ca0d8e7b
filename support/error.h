// How a function says why it failed: a message for the user, with the cause and the next step.
#pragma once

#include <stdbool.h>

struct error {
    char message[8192];
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Sets the message and is false, as in `return fail(error, …)`.
#define fail(...) (error_set(__VA_ARGS__), false)
