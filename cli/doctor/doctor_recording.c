#include <dlfcn.h>

#include "cli/common/cli.h"
#include "cli/common/driver_probe.h"
#include "cli/common/isolation.h"
#include "cli/cupti_trial/cupti_trial.h"
#include "cli/doctor/doctor_checks.h"
#include "support/array.h"
#include "support/path.h"
#include "unwinder_library.h"

enum {
    OLDEST_CUDA = 12000
};

struct collector_trial {
    const char *path;
    char load_error[1024];
};

static void load_collector(void *data)
{
    struct collector_trial *trial = data;
    if (!dlopen(trial->path, RTLD_NOW | RTLD_LOCAL))
        snprintf(trial->load_error, sizeof trial->load_error, "%s", dlerror());
}

static bool check_collector(struct doctor *doctor)
{
    struct collector_trial trial = {installed_path(&doctor->arena, LIBRARY_PATH "/libcuadvise-collector.so")};
    struct isolated_call call = {load_collector, &trial, sizeof trial, doctor->limit_seconds};
    struct error mishap;
    bool is_usable = false;
    if (!path_is_file(trial.path))
        doctor_say(
            doctor, HEALTH_PROBLEM, "collector",
            "%s is missing, so this build cannot record: build cuadvise where the CUDA Toolkit is installed",
            trial.path);
    else if (!isolation_run(&call, &mishap))
        doctor_say(doctor, HEALTH_PROBLEM, "collector", "%s %s: install cuadvise again", trial.path,
                   mishap.message);
    else if (trial.load_error[0] != '\0')
        doctor_say(doctor, HEALTH_PROBLEM, "collector", "%s: build cuadvise on this system",
                   trial.load_error);
    else
        is_usable = true;
    if (is_usable)
        doctor_say(doctor, HEALTH_OK, "collector", "%s", trial.path);
    return is_usable;
}

// "2 x NVIDIA H200, NVIDIA L4"
static const char *list_gpus(struct arena *arena, const struct driver_facts *driver)
{
    const char *list = "";
    int named = LESSER(driver->gpu_count, DRIVER_NAMED_GPUS);
    for (int first = 0, next = 0; first < named; first = next) {
        while (next < named && same_string(driver->gpu_names[next], driver->gpu_names[first]))
            next++;
        const char *times = next - first > 1 ? arena_format(arena, "%d x ", next - first) : "";
        list = arena_format(arena, "%s%s%s%s", list, first > 0 ? ", " : "", times, driver->gpu_names[first]);
    }
    return named < driver->gpu_count ? arena_format(arena, "%s and %d more", list, driver->gpu_count - named)
                                     : list;
}

static bool check_driver(struct doctor *doctor)
{
    struct driver_facts driver;
    struct error error;
    if (!driver_probe(&driver, doctor->limit_seconds, &error)) {
        doctor_say(doctor, HEALTH_PROBLEM, "driver", "%s", error.message);
        return false;
    }
    const char *version = arena_format(&doctor->arena, "CUDA %d.%d", driver.cuda_version / 1000,
                                       driver.cuda_version % 1000 / 10);
    if (driver.cuda_version < OLDEST_CUDA) {
        doctor_say(doctor, HEALTH_PROBLEM, "driver",
                   "for %s, and recording needs 12.0: install release 525 or later", version);
        return false;
    }
    if (driver.gpu_count <= 0) {
        doctor_say(doctor, HEALTH_PROBLEM, "driver",
                   "for %s, but it lists no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES", version);
        return false;
    }
    doctor_say(doctor, HEALTH_OK, "driver", "for %s, with %s", version, list_gpus(&doctor->arena, &driver));
    return true;
}

static void try_cupti(void *data)
{
    struct cupti_trial *trial = data;
    struct arena arena = {0};
    void *library =
        dlopen(installed_path(&arena, LIBRARY_PATH "/" CUPTI_TRIAL_LIBRARY), RTLD_NOW | RTLD_LOCAL);
    __typeof__(&cupti_trial_run) run = library ? (__typeof__(run))dlsym(library, "cupti_trial_run") : NULL;
    if (run)
        run(trial);
    else
        snprintf(trial->problem, sizeof trial->problem, "%s: install cuadvise again", dlerror());
    arena_free(&arena);
}

static void check_cupti(struct doctor *doctor)
{
    struct cupti_trial trial = {0};
    struct error mishap;
    if (!isolation_run(&(struct isolated_call){try_cupti, &trial, sizeof trial, doctor->limit_seconds},
                       &mishap))
        snprintf(trial.problem, sizeof trial.problem,
                 "it %.200s: set CUADVISE_CUPTI to a libcupti.so of the driver's CUDA version",
                 mishap.message);
    if (trial.problem[0] == '\0')
        doctor_say(doctor, HEALTH_OK, "CUPTI", "%s, which works with this driver", trial.path);
    else if (trial.path[0] != '\0')
        doctor_say(doctor, HEALTH_PROBLEM, "CUPTI", "%s: %s", trial.path, trial.problem);
    else if (getenv("CUADVISE_CUPTI"))
        doctor_say(doctor, HEALTH_PROBLEM, "CUPTI", "CUADVISE_CUPTI is '%s'; %s", getenv("CUADVISE_CUPTI"),
                   trial.problem);
    else
        doctor_say(doctor, HEALTH_PROBLEM, "CUPTI", "%s; it cannot be of a later CUDA than the driver",
                   trial.problem);
}

static void check_libunwind(struct doctor *doctor)
{
    void *function = unwinder_load(installed_path(&doctor->arena, LIBRARY_PATH));
    Dl_info loaded;
    if (function && dladdr(function, &loaded))
        doctor_say(doctor, HEALTH_OK, "libunwind", "%s", loaded.dli_fname);
    else
        doctor_say(doctor, HEALTH_WARNING, "libunwind",
                   "libunwind.so.8 was not found, so taking stacks is slow: install the package libunwind8 "
                   "(libunwind on Fedora)");
}

void doctor_check_recording(struct doctor *doctor)
{
    bool has_collector = check_collector(doctor);
    bool has_driver = check_driver(doctor);
    if (has_collector && has_driver)
        check_cupti(doctor);
    else
        doctor_say(doctor, HEALTH_WARNING, "CUPTI", "not checked: mend the %s first",
                   has_driver ? "collector" : "driver");
    check_libunwind(doctor);
}
