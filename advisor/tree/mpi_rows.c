// MPI and NCCL.
#include "advisor/tree/library_rows.h"

// A message's buffers count as out of sight from then on, like all that unknown code is given. That covers
// requests, which go on after their call, and memory of the device.
const struct library_call mpi_rows[] = {
    {"MPI_Comm_rank MPI_Comm_size MPI_Type_size MPI_Get_count MPI_Initialized MPI_Finalized MPI_Wtick",
     CALL_PLAIN},
    {"MPI_Wtime", CALL_PLAIN, .effects = EFFECT_CLOCK | EFFECT_UNRECORDED},
    {"MPI_Abort", CALL_EXIT},
    {"MPI_Send MPI_[BRS]send MPI_Isend MPI_I[brs]send MPI_Recv MPI_Irecv MPI_Sendrecv MPI_Sendrecv_replace "
     "MPI_Probe MPI_Iprobe MPI_Send_init MPI_Recv_init MPI_Start MPI_Startall "
     "MPI_Wait MPI_Waitall MPI_Waitany MPI_Waitsome MPI_Test MPI_Testall MPI_Testany MPI_Testsome "
     "MPI_Bcast MPI_Reduce MPI_Allreduce MPI_Scan MPI_Exscan MPI_Gather MPI_Gatherv MPI_Scatter MPI_Scatterv "
     "MPI_Allgather MPI_Allgatherv MPI_Alltoall MPI_Alltoallv MPI_Ibcast MPI_Ireduce MPI_Iallreduce",
     CALL_UNKNOWN, .effects = EFFECT_MESSAGE},
    {"MPI_Init MPI_Init_thread MPI_Barrier MPI_Request_free MPI_Comm_dup MPI_Comm_split MPI_Comm_split_type "
     "MPI_Comm_free "
     "MPI_Dims_create MPI_Cart_* MPI_Type_* MPI_Op_create MPI_Op_free MPI_Get_processor_name",
     CALL_UNKNOWN, .effects = EFFECT_MESSAGE},

    {"ncclAllReduce ncclBroadcast ncclReduceScatter", CALL_ANY_WORK, .stream = 7},
    {"ncclReduce", CALL_ANY_WORK, .stream = 8},
    {"ncclAllGather ncclBcast ncclSend ncclRecv", CALL_ANY_WORK, .stream = 6},
    {"ncclGetErrorString", CALL_PLAIN},
    {0},
};
