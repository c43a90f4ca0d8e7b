#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/doctor/doctor_checks.h"
#include "cli/doctor/program_file.h"
#include "support/path.h"
#include "support/words.h"

#define SUBJECT "program"

static const char *find_program(struct doctor *doctor, const char *name)
{
    const char *path = strchr(name, '/') ? name : program_on_path(&doctor->arena, name);
    if (!path)
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT, "'%s' is not on PATH: %s", name,
                   path_is_file(name) ? "for a program in this folder, write ./ before its name"
                                      : "give its path");
    else if (access(path, R_OK) != 0)
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT, "cannot read %s (%s): check its name and its mode", path,
                   strerror(errno));
    else if (!path_is_file(path))
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT, "%s is not a file: name the executable", path);
    else
        return path;
    return NULL;
}

// The first word after "#!", or NULL if this is no script.
static const char *read_interpreter(struct arena *arena, const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    bool is_script = file && fgets(line, sizeof line, file) && starts_with(line, "#!");
    if (file)
        fclose(file);
    if (!is_script)
        return NULL;
    const char *start = line + strlen("#!") + strspn(line + strlen("#!"), " \t");
    return arena_substring(arena, start, strcspn(start, " \t\n"));
}

static bool check_may_run(struct doctor *doctor, const char *path)
{
    if (access(path, X_OK) == 0)
        return true;
    doctor_say(doctor, HEALTH_PROBLEM, SUBJECT, "you may not run %s: chmod +x %s", path,
               quote_word(&doctor->arena, path));
    return false;
}

static void check_script(struct doctor *doctor, const char *path, const char *interpreter)
{
    if (access(interpreter, X_OK) != 0)
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT,
                   "%s is a script for '%s', which cannot be run (%s): correct its first line", path,
                   interpreter, strerror(errno));
    else if (check_may_run(doctor, path))
        doctor_say(
            doctor, HEALTH_WARNING, SUBJECT,
            "%s is a script, and what it starts is recorded but not checked here: name the executable or "
            "library that has your CUDA code",
            path);
}

// The loader ignores LD_PRELOAD for a program that gains rights.
static void check_rights(struct doctor *doctor, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    bool sets_user = status.st_mode & S_ISUID;
    bool sets_group = status.st_mode & S_ISGID && status.st_mode & S_IXGRP;
    bool has_capabilities = getxattr(path, "security.capability", NULL, 0) > 0;
    bool gains_rights = (sets_user && status.st_uid != getuid()) ||
                        (sets_group && status.st_gid != getgid()) || (has_capabilities && getuid() != 0);
    if (sets_user || sets_group || has_capabilities)
        doctor_say(doctor, gains_rights ? HEALTH_PROBLEM : HEALTH_WARNING, SUBJECT,
                   "%s %s, so the collector cannot be preloaded%s: record a copy made with plain `cp`", path,
                   has_capabilities ? "has file capabilities" : "is setuid or setgid",
                   gains_rights ? "" : " for other users");
    else
        doctor_say(doctor, HEALTH_OK, SUBJECT, "%s is dynamically linked, and the collector can be preloaded",
                   path);
}

static void check_kind(struct doctor *doctor, const char *path, enum program_kind kind)
{
    switch (kind) {
    case PROGRAM_OTHER:
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT,
                   "%s is no executable, shared library or script with #!: name the built program", path);
        break;
    case PROGRAM_FOREIGN:
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT, "%s is for another processor: build it for this machine",
                   path);
        break;
    case PROGRAM_STATIC:
        doctor_say(doctor, HEALTH_PROBLEM, SUBJECT,
                   "%s is statically linked, so the collector cannot be preloaded: link it without -static "
                   "(a static CUDA runtime is fine), or name the program that it starts",
                   path);
        break;
    case PROGRAM_DYNAMIC:
        if (check_may_run(doctor, path))
            check_rights(doctor, path);
        break;
    case PROGRAM_LIBRARY:
        doctor_say(doctor, HEALTH_OK, SUBJECT,
                   "%s is a shared library, and is recorded with the program that loads it", path);
        break;
    }
}

// A program without device code may only launch the one that matters, as python does.
static void check_lines(struct doctor *doctor, const struct program_file *file)
{
    bool has_device_code = file->device_images.count > 0;
    enum health without_lines = has_device_code ? HEALTH_PROBLEM : HEALTH_WARNING;
    const char *place = file->debug_file ? file->debug_file : "the file itself";
    if (!file->has_lines && file->debug_link)
        doctor_say(
            doctor, without_lines, "line info",
            "its debug file %s is missing or of another build, so its calls cannot be patched: put that file "
            "beside it, or in .debug there",
            file->debug_link);
    else if (!file->has_lines)
        doctor_say(doctor, without_lines, "line info",
                   "none for the host, so its calls cannot be patched: compile with -g (-lineinfo is for the "
                   "device alone), and do not strip it");
    else if (has_device_code && !file->has_cuda_lines)
        doctor_say(doctor, HEALTH_WARNING, "line info",
                   "in %s, but for no CUDA source: if you have any, add -g to nvcc's flags too", place);
    else
        doctor_say(doctor, HEALTH_OK, "line info", "in %s", place);
}

static void check_device_code(struct doctor *doctor, const struct device_images *images)
{
    if (images->debug_count > 0)
        doctor_say(doctor, HEALTH_WARNING, "device code",
                   "built with -G, which makes kernels far slower than in a real run: build with -g alone");
    else if (images->count > 0)
        doctor_say(doctor, HEALTH_OK, "device code", "built without -G");
    else
        doctor_say(doctor, HEALTH_OK, "device code", "none in this file");
}

void doctor_check_program(struct doctor *doctor, const char *name)
{
    const char *path = find_program(doctor, name);
    if (!path)
        return;
    const char *interpreter = read_interpreter(&doctor->arena, path);
    if (interpreter) {
        check_script(doctor, path, interpreter);
        return;
    }
    // `record` looks for a debug file beside the real one, and not beside a link to it.
    const char *real_path = path_resolve(&doctor->arena, path);
    struct program_file file = program_file_read(&doctor->arena, real_path ? real_path : path);
    check_kind(doctor, path, file.kind);
    if (file.kind == PROGRAM_OTHER)
        return;
    check_lines(doctor, &file);
    check_device_code(doctor, &file.device_images);
}
