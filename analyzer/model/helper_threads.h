// Frameworks make some calls on threads of their own, whose stacks hold no line of the script: PyTorch runs
// backward() on autograd's thread, and JAX makes its transfers on a pool.
#pragma once

#include "store/recording.h"

// Continues the stacks of such calls with the Python frames of the thread that they work for. It needs an
// indexed recording, which is not to be saved or merged afterwards.
void helper_threads_borrow_frames(struct recording *recording);
