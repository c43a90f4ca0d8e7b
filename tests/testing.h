// cmocka, with what it needs included first.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "support/error.h"
#undef fail
#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_contains(text, part)                                                         \
    do {                                                                                    \
        const char *whole_text = (text);                                                    \
        if (!whole_text || !strstr(whole_text, part))                                       \
            fail_msg("\"%s\" is not in:\n%s", part, whole_text ? whole_text : "(nothing)"); \
    } while (0)
