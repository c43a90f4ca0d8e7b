#include "advisor/flags/mpi_headers.h"

#include <glob.h>
#include <string.h>

#include "support/path.h"

static bool has_file(struct arena *arena, const char *folder, const char *name)
{
    return path_is_file(arena_format(arena, "%s/%s", folder, name));
}

bool is_mpi_folder(struct arena *arena, const char *folder)
{
    return has_file(arena, folder, "mpi.h") &&
           (has_file(arena, folder, "mpio.h") || has_file(arena, folder, "mpi-ext.h"));
}

static void add_beside_wrappers(struct arena *arena, string_array *folders)
{
    string_array wrappers = programs_on_path(arena, "mpicc");
    array_each (wrapper, &wrappers)
        array_push(folders, arena_format(arena, "%s/../include", path_folder(arena, *wrapper)));
    array_free(&wrappers);
}

// Those of Debian, and of Red Hat.
static void add_of_system(struct arena *arena, string_array *folders)
{
    glob_t found = {0};
    glob("/usr/include/{*-linux-*/mpi,openmpi-*,mpich-*}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        array_push(folders, arena_string(arena, found.gl_pathv[i]));
    globfree(&found);
}

const char *find_mpi_folder(struct arena *arena, const struct sources *sources)
{
    static const char *const variables[] = {"MPI_HOME", "I_MPI_ROOT", "MPICH_DIR"};
    string_array folders = {0};
    array_each (source, &sources->list) {
        if ((*source)->recorded_file != 0 && same_string(path_name((*source)->path), "mpi.h"))
            array_push(&folders, path_folder(arena, (*source)->path));
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (getenv(variables[i]))
            array_push(&folders, arena_format(arena, "%s/include", getenv(variables[i])));
    }
    add_beside_wrappers(arena, &folders);
    add_of_system(arena, &folders);
    const char *found = NULL;
    for (size_t i = 0; !found && i < folders.count; i++)
        found = is_mpi_folder(arena, folders.items[i]) ? folders.items[i] : NULL;
    array_free(&folders);
    return found;
}
