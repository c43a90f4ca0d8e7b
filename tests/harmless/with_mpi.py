"""Two ranks exchange a buffer that a kernel wrote. The argument is scenario.c, as a library."""

import ctypes
import sys

from mpi4py import MPI

scenario = ctypes.CDLL(sys.argv[1])
scenario.start_device()
buffer = (ctypes.c_uint * (1 << 18)).from_address(ctypes.c_void_p.in_dll(scenario, "pinned").value)
rank = MPI.COMM_WORLD.rank
for step in range(4):
    scenario.guard_pinned(step + rank)
    MPI.COMM_WORLD.Sendrecv_replace([buffer, MPI.UNSIGNED], 1 - rank, 0, 1 - rank, 0)
    assert buffer[0] == step + 1 - rank
