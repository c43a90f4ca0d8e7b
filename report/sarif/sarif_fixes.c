#include "report/sarif/sarif_fixes.h"

#include "advisor/edit/apply.h"
#include "advisor/edit/helper_header.h"
#include "analyzer/model/places.h"
#include "report/sarif/sarif_message.h"

// An editor has no position inside a CRLF.
static bool splits_line_end(const struct source *source, uint32_t offset)
{
    return offset > 0 && starts_with(source->contents.items + offset - 1, "\r\n");
}

// VS Code's SARIF viewer moves a start that lies in a line's indentation to the line's text. So such a
// replacement starts at the end of the line above.
static uint32_t replacement_start(const struct text_edit *edit)
{
    uint32_t line = source_line_at(edit->source, edit->start);
    if (line > 1 && edit->start < line_text_start(edit->source, line))
        return line_text_end(edit->source, line - 1);
    return edit->start - splits_line_end(edit->source, edit->start);
}

static uint32_t replacement_end(const struct text_edit *edit)
{
    return edit->end + splits_line_end(edit->source, edit->end);
}

static bool is_of_source(const edit_order *order, size_t next, const struct source *source)
{
    return next < order->count && order->items[next]->source == source;
}

// Takes the edits from `*next` on that touch, and advances past them. Editors differ in the order that they
// give to replacements at one place.
static json_t *take_replacement(struct encoded_source file, const edit_order *order, size_t *next)
{
    const char *contents = file.source->contents.items;
    struct text inserted = {0};
    uint32_t start = replacement_start(order->items[*next]);
    uint32_t copied = start;
    uint32_t end = start;
    while (is_of_source(order, *next, file.source) && replacement_start(order->items[*next]) <= end) {
        const struct text_edit *edit = order->items[(*next)++];
        text_append_bytes(&inserted, contents + copied, edit->start - copied);
        text_append(&inserted, edit->replacement);
        copied = edit->end;
        end = replacement_end(edit);
    }
    text_append_bytes(&inserted, contents + copied, end - copied);
    json_t *content = inserted.count > 0 ? sarif_content(file, inserted.items, inserted.count) : NULL;
    text_free(&inserted);
    return json_pack("{so so*}", "deletedRegion", sarif_region(file, start, end), "insertedContent", content);
}

// A fix cannot create a file.
static json_t *artifact_changes(struct sarif_files *files, const text_edit_list *edits)
{
    text_edit_list inlined = edits_without_header(edits);
    edit_order order = edits_in_order(&inlined);
    json_t *changes = json_array();
    for (size_t next = 0; next < order.count;) {
        struct encoded_source file = sarif_files_use(files, order.items[next]->source);
        json_t *replacements = json_array();
        while (is_of_source(&order, next, file.source))
            json_array_append_new(replacements, take_replacement(file, &order, &next));
        json_array_append_new(changes, json_pack("{so so}", "artifactLocation",
                                                 sarif_source_artifact(files, file.source), "replacements",
                                                 replacements));
    }
    array_free(&order);
    array_free(&inlined);
    return changes;
}

static json_t *describe_edits(struct arena *arena, const struct group_patches *patches,
                              const struct finding_group *group)
{
    const struct analysis *analysis = patches->plan.analysis;
    struct text message = {0};
    for (size_t i = group->first; i < group->first + group->count; i++) {
        const struct fix *fix = &patches->fixes[i];
        if (fix->state < FIX_LIKELY || fix->made_by)
            continue;
        uint32_t call = analysis->findings.items[i].path->events[0];
        sarif_append_sentence(&message, "%s fix at %s: %s", fix->state == FIX_SAFE ? "safe" : "likely",
                              event_place(arena, analysis->recording, call), fix->action);
        if (fix->state == FIX_LIKELY)
            sarif_append_sentence(&message, "assumes, as in the recorded run, that %s", fix->assumption);
    }
    return sarif_take_message(&message);
}

json_t *sarif_fix(struct sarif_files *files, const struct group_patches *patches, size_t group)
{
    const struct group_patch *patch = &patches->of_group[group];
    if (patch->edits.count == 0)
        return NULL;
    json_t *description =
        describe_edits(&files->arena, patches, &patches->plan.analysis->groups.items[group]);
    return json_pack("{so so s{ss sI}}", "description", description, "artifactChanges",
                     artifact_changes(files, &patch->edits), "properties", "tier",
                     patch->is_likely ? "likely" : "safe", "saving_ns", (json_int_t)patch->saving_ns);
}
