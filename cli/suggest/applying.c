#include "cli/suggest/applying.h"

#include "advisor/edit/apply.h"
#include "advisor/edit/diff.h"
#include "support/path.h"
#include "support/replacement.h"

static bool check_as_recorded(const struct plan *plan, struct error *error)
{
    const struct recording *recording = plan->analysis->recording;
    for (size_t i = 0; plan->sources.by_recorded_file && i < plan->analysis->findings.count; i++) {
        uint32_t stack = plan->analysis->findings.items[i].path->stack;
        for (size_t depth = 0; plan->fixes[i].state == FIX_ADVICE && depth < stack_depth(recording, stack);
             depth++) {
            const struct source *source =
                plan->sources.by_recorded_file[stack_frame_at(recording, stack, depth)->file];
            if (source && source->has_changed)
                return fail(error, "%s", source->problem);
        }
    }
    return true;
}

static bool check_in_tree(struct plan *plan, struct error *error)
{
    const char *current = path_resolve(&plan->arena, ".");
    if (!current)
        return fail(error, "the current folder no longer exists: change to the one with the sources");
    array_each (edit, &plan->edits) {
        if (!path_inside(current, edit->source->path))
            return fail(error, "%s is outside the current folder: if it is yours to change, run this in %s",
                        edit->source->path,
                        diff_root(&plan->arena, &plan->edits, path_folder(&plan->arena, edit->source->path)));
    }
    return true;
}

bool apply_plan(struct plan *plan, struct error *error)
{
    if (!check_as_recorded(plan, error) || !check_in_tree(plan, error))
        return false;
    edited_source_list sources = edited_sources(&plan->edits);
    replacement_list replacements = {0};
    array_each (source, &sources) {
        struct replacement replacement = {(*source)->path, (*source)->is_new ? NULL : &(*source)->contents};
        apply_edits(&replacement.after, *source, &plan->edits);
        array_push(&replacements, replacement);
    }
    bool is_applied = replace_files(&replacements, error);
    array_each (replacement, &replacements)
        text_free(&replacement->after);
    array_free(&replacements);
    array_free(&sources);
    return is_applied;
}
