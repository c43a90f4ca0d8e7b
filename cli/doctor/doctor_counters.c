#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/common/tensor_counters.h"
#include "cli/doctor/doctor_checks.h"
#include "support/path.h"

#define PURPOSE "only `tensor-cores --measure` needs"

// Bits of a capability set. Older system headers lack the second.
enum {
    SYS_ADMIN_BIT = 21,
    PERFMON_BIT = 38,
};

static const char *read_file(struct arena *arena, const char *proc, const char *name)
{
    struct text contents = {0};
    file_read(arena_format(arena, "%s/%s", proc, name), &contents);
    const char *copy = arena_string(arena, text_string(&contents));
    text_free(&contents);
    return copy;
}

// What follows "NAME:", or NULL.
static const char *field(const char *contents, const char *name)
{
    const char *found = find_word(contents, name);
    return found && found[strlen(name)] == ':' ? found + strlen(name) + 1 : NULL;
}

// The driver counts capabilities only in the first user namespace, which alone maps every ID.
static uint64_t effective_capabilities(struct arena *arena, const char *proc)
{
    const char *user_ids = read_file(arena, proc, "self/uid_map");
    bool is_in_own_namespace = user_ids[0] != '\0' && !find_word(user_ids, "4294967295");
    const char *set = field(read_file(arena, proc, "self/status"), "CapEff");
    return set && !is_in_own_namespace ? strtoull(set, NULL, 16) : 0;
}

static void check_permission(struct doctor *doctor, const char *proc)
{
    const char *admin_only =
        field(read_file(&doctor->arena, proc, "driver/nvidia/params"), "RmProfilingAdminOnly");
    uint64_t capabilities = effective_capabilities(&doctor->arena, proc);
    if (!admin_only)
        doctor_say(doctor, HEALTH_WARNING, "counters",
                   "%s/driver/nvidia/params does not say who may read them, which " PURPOSE
                   ": try that on a machine with a GPU",
                   proc);
    else if (strtol(admin_only, NULL, 10) == 0)
        doctor_say(doctor, HEALTH_OK, "counters", "every user may read them");
    else if (capabilities >> SYS_ADMIN_BIT & 1)
        doctor_say(doctor, HEALTH_OK, "counters", "you may read them, with CAP_SYS_ADMIN");
    else if (capabilities >> PERFMON_BIT & 1)
        doctor_say(doctor, HEALTH_OK, "counters",
                   "you may read them, with CAP_PERFMON, if the driver is release 565 or later");
    else
        doctor_say(doctor, HEALTH_WARNING, "counters",
                   "you may not read them, which " PURPOSE
                   ": run that as root (in a container, with --cap-add "
                   "SYS_ADMIN), or put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in "
                   "/etc/modprobe.d/nvidia-profiling.conf and reboot");
}

static void check_ncu(struct doctor *doctor)
{
    const char *ncu = find_ncu(&doctor->arena);
    if (ncu)
        doctor_say(doctor, HEALTH_OK, "ncu", "%s", ncu);
    else
        doctor_say(doctor, HEALTH_WARNING, "ncu",
                   "not found, and " PURPOSE " it: install Nsight Compute, or add its folder to PATH");
}

void doctor_check_counters(struct doctor *doctor, const char *proc)
{
    check_permission(doctor, proc);
    check_ncu(doctor);
}
