#include "advisor/edit/apply.h"

#include <string.h>

static int compare_edits(const void *left_pointer, const void *right_pointer)
{
    const struct text_edit *left = *(const struct text_edit *const *)left_pointer;
    const struct text_edit *right = *(const struct text_edit *const *)right_pointer;
    if (left->source != right->source)
        return strcmp(left->source->path, right->source->path);
    if (left->start != right->start)
        return COMPARE(left->start, right->start);
    if (left->end != right->end)
        return COMPARE(left->end, right->end);
    return left->belongs_above != right->belongs_above ? COMPARE(right->belongs_above, left->belongs_above)
                                                       : COMPARE(left, right);
}

edit_order edits_in_order(const text_edit_list *edits)
{
    edit_order order = {0};
    array_each (edit, edits)
        array_push(&order, edit);
    array_sort(&order, compare_edits);
    return order;
}

edited_source_list edited_sources(const text_edit_list *edits)
{
    edit_order order = edits_in_order(edits);
    edited_source_list sources = {0};
    array_each (edit, &order) {
        if (sources.count == 0 || *array_last(&sources) != (*edit)->source)
            array_push(&sources, (*edit)->source);
    }
    array_free(&order);
    return sources;
}

void apply_edits(struct text *edited, const struct source *source, const text_edit_list *edits)
{
    edit_order order = edits_in_order(edits);
    uint32_t copied = 0;
    array_each (edit, &order) {
        if ((*edit)->source != source)
            continue;
        text_append_bytes(edited, source->contents.items + copied, (*edit)->start - copied);
        text_append(edited, (*edit)->replacement);
        copied = (*edit)->end;
    }
    text_append_bytes(edited, source->contents.items + copied, source->contents.count - copied);
    array_free(&order);
}
