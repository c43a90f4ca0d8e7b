#include "store/line_runs.h"

static int compare_runs(const void *left_pointer, const void *right_pointer)
{
    const struct line_run *left = left_pointer;
    const struct line_run *right = right_pointer;
    return left->file != right->file ? COMPARE(left->file, right->file)
                                     : COMPARE(left->first_line, right->first_line);
}

static bool continues(const struct line_run *earlier, const struct line_run *later)
{
    return earlier->file == later->file && later->first_line <= (uint64_t)earlier->last_line + 1;
}

void line_runs_tidy(struct recording *recording)
{
    struct line_run *kept = recording->line_runs.items;
    size_t count = 0;
    array_sort(&recording->line_runs, compare_runs);
    array_each (run, &recording->line_runs) {
        if (!(recording->files.items[run->file].flags & FILE_HAS_LINES))
            continue;
        if (count > 0 && continues(&kept[count - 1], run))
            kept[count - 1].last_line = GREATER(kept[count - 1].last_line, run->last_line);
        else
            kept[count++] = *run;
    }
    recording->line_runs.count = count;
}
