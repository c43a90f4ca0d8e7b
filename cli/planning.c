#include "cli/planning.h"

#include "cli/cli.h"

int planning_take_compiler_flags(struct planning *planning, int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        if (!same_string(arguments[i], "--"))
            continue;
        for (int flag = i + 1; flag < count; flag++)
            array_push(&planning->request.settings.extra_flags, arguments[flag]);
        return i;
    }
    return count;
}

bool planning_take_option(struct planning *planning, const char *command, int option, char **arguments)
{
    switch (option) {
    case LIKELY_OPTION:
        planning->request.allows_likely = true;
        return true;
    case 'p':
        planning->compile_commands = optarg;
        return true;
    default:
        return reading_take_option(&planning->reading, command, option, arguments);
    }
}

void planning_take_ids(struct planning *planning, int count, char **arguments)
{
    for (int i = optind; i < count; i++)
        array_push(&planning->ids, arguments[i]);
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
        planning->request.is_wanted = is_wanted;
    }
    return true;
}

bool planning_open(struct planning *planning)
{
    planning->is_open = reading_open(&planning->reading);
    if (!planning->is_open || !select_findings(planning))
        return false;
    struct arena *arena = &planning->reading.analysis.arena;
    planning->request.recording_path = planning->reading.path;
    planning->request.settings.own_headers = installed_path(arena, DATA_PATH "/headers");
    planning->request.settings.toolkit = find_toolkit(arena);
    return true;
}

void planning_free(struct planning *planning)
{
    if (planning->is_open)
        reading_close(&planning->reading);
    array_free(&planning->ids);
    array_free(&planning->request.settings.extra_flags);
}
