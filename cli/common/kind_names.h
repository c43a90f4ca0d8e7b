// Checks the kinds of finding that the user names.
#pragma once

#include <stdbool.h>

// False, with a message, if no kind matches this kind, family or shell pattern.
bool check_kind_pattern(const char *pattern);
