#include "report/common/ranges.h"

#include "report/common/terminal.h"
#include "support/units.h"

json_t *json_range(struct saving_range range)
{
    return range.is_known ? json_pack("[II]", (json_int_t)range.low_ns, (json_int_t)range.high_ns)
                          : json_null();
}

const char *describe_range(struct arena *arena, struct saving_range range)
{
    if (!range.is_wide || range.high_ns <= 0)
        return NULL;
    return arena_format(arena, "%s to %s, depending on the host's speed and on what recording added",
                        range.low_ns > 0 ? DURATION(range.low_ns) : "nothing", DURATION(range.high_ns));
}

void print_range(FILE *out, const char *label, struct saving_range range)
{
    struct arena arena = {0};
    const char *text = describe_range(&arena, range);
    if (text)
        print_line(out, "%s %s", label, text);
    arena_free(&arena);
}
