#include "cli/common/planning.h"

#include "analyzer/findings/loop_plans.h"
#include "cli/common/cli.h"
#include "report/common/terminal.h"

int planning_take_compiler_flags(struct planning *planning, int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        if (!same_string(arguments[i], "--"))
            continue;
        for (int flag = i + 1; flag < count; flag++)
            array_push(&planning->compiler_flags, arguments[flag]);
        return i;
    }
    return count;
}

void planning_take_ids(struct planning *planning, int count, char **arguments)
{
    for (int i = optind; i < count; i++)
        array_push(&planning->ids, arguments[i]);
}

// A loop's graph has room only once its other steps are made.
static void want_steps_of(const struct analysis *analysis, const struct loop_plan *loop, bool *is_wanted)
{
    for (size_t i = 0; i < analysis->findings.count; i++)
        is_wanted[i] |= finding_is_step_of(analysis, &analysis->findings.items[i], loop);
}

static bool select_findings(struct planning *planning)
{
    struct analysis *analysis = &planning->reading.analysis;
    bool *is_wanted = arena_allocate(&analysis->arena, analysis->findings.count, sizeof *is_wanted);
    array_each (id, &planning->ids) {
        const struct finding *finding = reading_find(&planning->reading, *id);
        if (!finding)
            return false;
        is_wanted[finding - analysis->findings.items] = true;
        if (finding->loop)
            want_steps_of(analysis, finding->loop, is_wanted);
        planning->request.is_wanted = is_wanted;
    }
    return true;
}

static bool read_compiler_flags(struct planning *planning)
{
    struct build_flags *given = &planning->request.settings.given;
    build_flags_read(&planning->reading.analysis.arena, given, &planning->compiler_flags, true,
                     &(struct build_place){.folder = "."});
    if (given->problem) {
        complain("%s: check the flags after --", given->problem);
        return false;
    }
    struct text left_out = {0};
    array_each (flag, &given->left_out)
        text_format(&left_out, " %s", *flag);
    if (left_out.count > 0)
        complain("warning: the parser does without these flags:%s", left_out.items);
    text_free(&left_out);
    return true;
}

static bool find_build(struct planning *planning)
{
    struct build *build = &planning->request.settings.build;
    struct error error;
    if (!build_find(build, planning->compile_commands, &planning->reading.recording, planning->reading.path,
                    &error)) {
        complain("%s", error.message);
        return false;
    }
    array_each (warning, &build->warnings)
        complain("warning: %s", *warning);
    return true;
}

bool planning_open_recording(struct planning *planning)
{
    planning->is_open = reading_open(&planning->reading);
    return planning->is_open;
}

bool planning_prepare(struct planning *planning)
{
    if (!select_findings(planning))
        return false;
    struct arena *arena = &planning->reading.analysis.arena;
    planning->request.recording_path = planning->reading.path;
    planning->request.settings.own_headers = installed_path(arena, DATA_PATH "/headers");
    planning->request.settings.toolkit = find_toolkit(arena);
    return read_compiler_flags(planning) && find_build(planning);
}

bool planning_open(struct planning *planning)
{
    return planning_open_recording(planning) && planning_prepare(planning);
}

void planning_free(struct planning *planning)
{
    if (planning->is_open)
        reading_close(&planning->reading);
    array_free(&planning->ids);
    array_free(&planning->compiler_flags);
    build_flags_free(&planning->request.settings.given);
    build_free(&planning->request.settings.build);
}
