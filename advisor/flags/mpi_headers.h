// Finds mpi.h. MPI's compiler wrappers add its folder themselves, so no record of a build names it.
#pragma once

#include "advisor/tree/sources.h"

// A project's own stand-in for MPI is not one.
bool is_mpi_folder(struct arena *arena, const char *folder);

// That of the build if the debug info shows it, or else of the MPI that the environment names, or of the
// system's. NULL if there is none.
const char *find_mpi_folder(struct arena *arena, const struct sources *sources);
