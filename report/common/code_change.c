#include "report/common/code_change.h"

#include <string.h>

#include "advisor/plan/examples.h"
#include "analyzer/model/places.h"
#include "report/common/terminal.h"

const char *native_example(struct arena *arena, const struct analysis *analysis,
                           const struct finding *finding)
{
    if (stack_is_pythons(analysis->recording, finding->path->stack))
        return NULL;
    return example_for(arena, analysis, finding);
}

static void print_code(FILE *out, const char *label, const char *code)
{
    for (const char *line = code; *line; line += strcspn(line, "\n") + 1)
        print_line(out, "  %-7s " STYLE_FAINT "|" STYLE_PLAIN " %.*s", line == code ? label : "",
                   (int)strcspn(line, "\n"), line);
}

void print_code_change(FILE *out, const struct advice_row *row)
{
    if (!row)
        return;
    print_code(out, "before:", row->before);
    print_code(out, "after:", row->after);
}

json_t *json_code_change(const struct advice_row *row)
{
    if (!row)
        return json_null();
    return json_pack("{ss ss ss}", "situation", row->situation, "before", row->before, "after", row->after);
}
