#include "advisor/flags/standard_headers.h"
#include "advisor/parse/parser_trial.h"
#include "cli/common/cli.h"
#include "cli/doctor/doctor_checks.h"
#include "support/path.h"

static bool check_libclang(struct doctor *doctor)
{
    struct parser_facts parser;
    struct error error;
    if (!parser_trial_load(&parser, &error)) {
        doctor_say(doctor, HEALTH_PROBLEM, "libclang", "no source can be edited, as %s", error.message);
        return false;
    }
    doctor_say(doctor, HEALTH_OK, "libclang", "version %d, %s, with its headers in %s", parser.version,
               parser.library, parser.resource_folder);
    return true;
}

static const char *name_cpp_headers(struct arena *arena)
{
    const char *folder = standard_headers_find(arena).cpp_folder;
    return folder ? arena_format(arena, "the C++ headers in %s", folder)
                  : "the C++ headers that libclang finds";
}

static void check_headers(struct doctor *doctor)
{
    struct parse_settings settings = {
        .own_headers = installed_path(&doctor->arena, DATA_PATH "/headers"),
        .toolkit = find_toolkit(&doctor->arena),
    };
    if (!path_is_folder(settings.own_headers)) {
        doctor_say(doctor, HEALTH_PROBLEM, "headers", "%s is missing: install cuadvise again",
                   settings.own_headers);
        return;
    }
    const char *error = parser_trial_parse(&doctor->arena, &settings);
    if (error && settings.toolkit)
        doctor_say(
            doctor, HEALTH_PROBLEM, "headers",
            "a CUDA source does not parse with the toolkit in %s (%s): install the package g++ and a newer "
            "libclang, or set CUDA_HOME to a complete toolkit",
            settings.toolkit, error);
    else if (error)
        doctor_say(
            doctor, HEALTH_PROBLEM, "headers",
            "a CUDA source does not parse (%s): install the package g++ (gcc-c++ on Fedora, gxx in conda)",
            error);
    else if (settings.toolkit)
        doctor_say(doctor, HEALTH_OK, "headers", "a CUDA source parses with the toolkit in %s and %s",
                   settings.toolkit, name_cpp_headers(&doctor->arena));
    else
        doctor_say(
            doctor, HEALTH_WARNING, "headers",
            "no CUDA Toolkit was found, so sources that include Thrust, cuBLAS or the like cannot be edited: "
            "install one, or set CUDA_HOME to its folder");
}

void doctor_check_editing(struct doctor *doctor)
{
    if (check_libclang(doctor))
        check_headers(doctor);
    else
        doctor_say(doctor, HEALTH_WARNING, "headers", "not checked: mend libclang first");
}
