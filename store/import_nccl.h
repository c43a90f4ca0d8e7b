// Ties the kernels of NCCL's collective operations to those of the other ranks. It goes by their names, as
// NCCL is often linked into a framework: a rank's nth kernel of a name joins the nth of every other.
#pragma once

#include "store/recording.h"

// For the last process, whose works and MPI ties begin at these positions. The ties stay in order.
void import_nccl_ties(struct recording *recording, size_t first_work, size_t first_tie);
