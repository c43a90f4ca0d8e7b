// collector/mpi has the rest.
#include "inject/mpi_functions.h"
