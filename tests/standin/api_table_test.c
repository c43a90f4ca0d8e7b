// The table of driver functions against the toolkit's own list of them.
#include <stdio.h>

#include "inject/api_table.h"
#include "support/array.h"
#include "support/path.h"
#include "support/text.h"
#include "testing.h"

#define ID_PREFIX "CUPTI_DRIVER_TRACE_CBID_"

static bool has_row(const char *name)
{
    const struct api_function *row = api_table_find(name);
    return !row || row->name[0] != '\0';
}

TEST(every_function_of_the_toolkit_has_a_row)
{
    const size_t fewest_functions = 600; // as in CUDA 12.0
    struct text header = {0};
    struct text missing = {0};
    size_t count = 0;
    assert_true(file_read(CUPTI_HEADERS "/cupti_driver_cbid.h", &header));
    for (const char *next = text_string(&header); (next = strstr(next, ID_PREFIX "cu")); count++) {
        char name[128];
        next += strlen(ID_PREFIX);
        snprintf(name, sizeof name, "%.*s", (int)strcspn(next, " =,"), next);
        if (has_row(name))
            continue;
        text_append(&missing, " ");
        text_append(&missing, name);
    }
    assert_true(count >= fewest_functions);
    if (missing.count > 0)
        fail_msg("inject/api_table.c and inject/api_families.c lack:%s", text_string(&missing));
    text_free(&header);
}

TEST(a_function_without_a_row_may_touch_anything)
{
    const char *const names[] = {"cuWorkOfTheFuture", "cuLaunchKernel_v9", "cuMemcpyHtoD_v9_ptds"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_false(has_row(names[i]));
        assert_int_equal(api_table_find(names[i])->operation, OP_UNKNOWN);
        assert_true(api_table_find(names[i])->event_flags & EVENT_REACHES_ALL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_of_the_toolkit_has_a_row),
        cmocka_unit_test(a_function_without_a_row_may_touch_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
