// MPI's functions that are given buffers, or wait for other ranks, for the libraries that stand in front of
// them. Fortran's bindings call the PMPI names. All arguments are integers or pointers, so one list of words
// fits each function.
//
// One file of such a library includes this, which defines them all. Each calls that library's mpi_call.
#include "inject/macros.h"
#include "inject/mpi_form.h"
#include "vocabulary.h"

// clang-format off
#define ENTRY(name, form) \
    EXPORTED int name(WORDS(uintptr_t)); \
    EXPORTED int name(WORDS(uintptr_t)) \
    { \
        static struct mpi_entry entry = {#name, &(form)}; \
        return mpi_call(&entry, (uintptr_t[]){WORDS()}); \
    }

#define WORDS(type) \
    type first, type second, type third, type fourth, type fifth, type sixth, type seventh, type eighth, \
    type ninth, type tenth, type eleventh, type twelfth, type thirteenth

#define BOTH_ENTRIES(name, form) ENTRY(MPI_##name, form) ENTRY(PMPI_##name, form)

static const struct mpi_form unknown = {MPI_IS_UNKNOWN};

#define FORM(name, ...) static const struct mpi_form form_of_##name = {__VA_ARGS__}; BOTH_ENTRIES(name, form_of_##name)
#define UNKNOWN(name) BOTH_ENTRIES(name, unknown)

// Each has a form with counts of 64 bits, which is not followed.
#define MOVES(name, ...) FORM(name, MPI_COMMUNICATES, __VA_ARGS__) UNKNOWN(name##_c)
#define UNKNOWN_MOVE(name) UNKNOWN(name) UNKNOWN(name##_c)

#define STARTED_MESSAGE(name, started, ...) \
    MOVES(started, __VA_ARGS__, .communicator = 6, .requests = 7) \
    FORM(name##_init, MPI_PREPARES_REQUEST, __VA_ARGS__, .communicator = 6, .requests = 7) UNKNOWN(name##_init_c)
#define SEND(name, started, synchronous) \
    MOVES(name, {READS(1, 2, 3)}, .destination = 4, .communicator = 6, .is_synchronous = (synchronous)) \
    STARTED_MESSAGE(name, started, {READS(1, 2, 3)}, .destination = 4, .is_synchronous = (synchronous))
#define PROBE(name, ...) FORM(name, MPI_COMMUNICATES, .source = 1, .communicator = 3, __VA_ARGS__)
#define MANAGES(name, group) FORM(name, MPI_MANAGES, .communicator = (group), .meeting = ANY_MAY_NEED_ALL)
#define MAKES(name, result) FORM(name, MPI_MANAGES, .communicator = 1, .new_communicator = (result), SOME)
#define MANAGES_ELSEWHERE(name) FORM(name, MPI_MANAGES, ANYBODY)
#define COLLECTIVE(name, started, group, ...) \
    MOVES(name, __VA_ARGS__, .communicator = (group)) \
    MOVES(started, __VA_ARGS__, .communicator = (group), .requests = (group) + 1) \
    UNKNOWN_MOVE(name##_init) ENTRY(MPIX_##name##_init, unknown)
#define UNKNOWN_COLLECTIVE(name, started) \
    UNKNOWN_MOVE(name) UNKNOWN_MOVE(started) UNKNOWN_MOVE(name##_init) ENTRY(MPIX_##name##_init, unknown)
#define FILE_ACCESS(verb, USES) \
    MOVES(File_##verb##_all, {USES(2, 3, 4)}, ANYBODY) MOVES(File_##verb##_ordered, {USES(2, 3, 4)}, ANYBODY) \
    MOVES(File_##verb##_at_all, {USES(3, 4, 5)}, ANYBODY) \
    UNKNOWN_MOVE(File_i##verb) UNKNOWN_MOVE(File_i##verb##_at) UNKNOWN_MOVE(File_i##verb##_shared) \
    UNKNOWN_MOVE(File_i##verb##_all) UNKNOWN_MOVE(File_i##verb##_at_all) UNKNOWN_MOVE(File_##verb##_all_begin) \
    UNKNOWN_MOVE(File_##verb##_at_all_begin) UNKNOWN_MOVE(File_##verb##_ordered_begin)

// With the positions of the address, the count and the type.
#define READS(...) {TOUCH_READ, __VA_ARGS__}
#define WRITES(...) {TOUCH_WRITE, __VA_ARGS__}
#define FOR_EACH_RANK .has_count_for_each_rank = true

// Who waits for whom.
#define ALL .meeting = ALL_NEED_ALL
#define SOME .meeting = ANY_MAY_NEED_ALL
#define ANYBODY .has_unknown_peers = true
#define TO_ROOT(position) .meeting = ROOT_NEEDS_ALL, .root = (position)
#define FROM_ROOT(position) .meeting = ALL_NEED_ROOT, .root = (position)

FORM(Init, MPI_STARTS)
FORM(Init_thread, MPI_STARTS)
MANAGES(Finalize, 0)
MAKES(Comm_dup, 2)
MAKES(Comm_dup_with_info, 3)
MAKES(Comm_create, 3)
MAKES(Comm_split, 4)
MAKES(Comm_split_type, 5)
MAKES(Cart_create, 6)
MAKES(Cart_sub, 3)
MAKES(Graph_create, 6)
MAKES(Dist_graph_create, 9)
MAKES(Dist_graph_create_adjacent, 10)
MANAGES(Intercomm_create, 1)
MANAGES(File_open, 1)
MANAGES_ELSEWHERE(Comm_create_group)
MANAGES_ELSEWHERE(Intercomm_merge)
MANAGES_ELSEWHERE(File_set_view)
MANAGES_ELSEWHERE(File_sync)
MANAGES_ELSEWHERE(File_close)
MANAGES_ELSEWHERE(Win_fence)
MANAGES_ELSEWHERE(Win_start)
MANAGES_ELSEWHERE(Win_complete)
MANAGES_ELSEWHERE(Win_wait)
MANAGES_ELSEWHERE(Win_free)
FORM(Comm_free, MPI_FREES_COMMUNICATOR)
FORM(Comm_disconnect, MPI_FREES_COMMUNICATOR)

SEND(Send, Isend, false)
SEND(Bsend, Ibsend, false)
SEND(Rsend, Irsend, false)
SEND(Ssend, Issend, true)
MOVES(Recv, {WRITES(1, 2, 3)}, .source = 4, .communicator = 6, .status = 7)
STARTED_MESSAGE(Recv, Irecv, {WRITES(1, 2, 3)}, .source = 4)
MOVES(Mrecv, {WRITES(1, 2, 3)})
MOVES(Imrecv, {WRITES(1, 2, 3)}, .requests = 5)
MOVES(Sendrecv, {READS(1, 2, 3), WRITES(6, 7, 8)}, .destination = 4, .source = 9, .communicator = 11, .status = 12)
MOVES(Sendrecv_replace, {WRITES(1, 2, 3)}, .destination = 4, .source = 6, .communicator = 8, .status = 9)
PROBE(Probe, .status = 4, .leaves_message = true)
PROBE(Iprobe, .flag = 4, .status = 5, .leaves_message = true)
PROBE(Mprobe, .status = 5)
PROBE(Improbe, .flag = 4, .status = 6)

FORM(Start, MPI_STARTS_REQUESTS, .requests = 1)
FORM(Startall, MPI_STARTS_REQUESTS, .requests = 2, .request_count = 1)
FORM(Wait, MPI_COMPLETES, .requests = 1, .status = 2)
FORM(Test, MPI_COMPLETES, .requests = 1, .flag = 2, .status = 3)
FORM(Waitall, MPI_COMPLETES, .requests = 2, .request_count = 1, .status = 3)
FORM(Waitany, MPI_COMPLETES, .requests = 2, .request_count = 1, .index = 3, .status = 4)
FORM(Waitsome, MPI_COMPLETES, .requests = 2, .request_count = 1, .index_count = 3, .index = 4, .status = 5)
FORM(Testall, MPI_COMPLETES, .requests = 2, .request_count = 1, .flag = 3, .status = 4)
FORM(Testany, MPI_COMPLETES, .requests = 2, .request_count = 1, .index = 3, .flag = 4, .status = 5)
FORM(Testsome, MPI_COMPLETES, .requests = 2, .request_count = 1, .index_count = 3, .index = 4, .status = 5)
FORM(Request_get_status, MPI_COMPLETES, .requests = 1, .has_request_itself = true, .flag = 2, .status = 3)
FORM(Cancel, MPI_CANCELS, .requests = 1)
FORM(Request_free, MPI_FREES_REQUEST, .requests = 1)

FORM(Barrier, MPI_COMMUNICATES, .communicator = 1, ALL, .is_barrier = true)
FORM(Ibarrier, MPI_COMMUNICATES, .communicator = 1, ALL, .requests = 2, .is_barrier = true)
COLLECTIVE(Bcast, Ibcast, 5, {READS(1, 2, 3, AT_ROOT), WRITES(1, 2, 3, AT_OTHERS)}, FROM_ROOT(4))
COLLECTIVE(Reduce, Ireduce, 7, {READS(1, 3, 4), WRITES(2, 3, 4, AT_ROOT)}, TO_ROOT(6))
COLLECTIVE(Allreduce, Iallreduce, 6, {READS(1, 3, 4), WRITES(2, 3, 4)}, ALL)
COLLECTIVE(Scan, Iscan, 6, {READS(1, 3, 4), WRITES(2, 3, 4)}, SOME)
COLLECTIVE(Exscan, Iexscan, 6, {READS(1, 3, 4), WRITES(2, 3, 4)}, SOME)
COLLECTIVE(Gather, Igather, 8, {READS(1, 2, 3), WRITES(4, 5, 6, AT_ROOT, FOR_EACH_RANK)}, TO_ROOT(7))
COLLECTIVE(Scatter, Iscatter, 8, {READS(1, 2, 3, AT_ROOT, FOR_EACH_RANK), WRITES(4, 5, 6)}, FROM_ROOT(7))
COLLECTIVE(Allgather, Iallgather, 7, {READS(1, 2, 3), WRITES(4, 5, 6, FOR_EACH_RANK)}, ALL)
COLLECTIVE(Alltoall, Ialltoall, 7, {READS(1, 2, 3, FOR_EACH_RANK), WRITES(4, 5, 6, FOR_EACH_RANK)}, ALL)
COLLECTIVE(Gatherv, Igatherv, 9, {READS(1, 2, 3), WRITES(4, 5, 7, AT_ROOT, .displacements = 6)}, TO_ROOT(8))
COLLECTIVE(Scatterv, Iscatterv, 9, {READS(1, 2, 4, AT_ROOT, .displacements = 3), WRITES(5, 6, 7)}, FROM_ROOT(8))
COLLECTIVE(Allgatherv, Iallgatherv, 8, {READS(1, 2, 3), WRITES(4, 5, 7, .displacements = 6)}, ALL)
COLLECTIVE(Alltoallv, Ialltoallv, 9, {READS(1, 2, 4, .displacements = 3), WRITES(5, 6, 8, .displacements = 7)}, SOME)
FILE_ACCESS(read, WRITES)
FILE_ACCESS(write, READS)

UNKNOWN_COLLECTIVE(Alltoallw, Ialltoallw)
UNKNOWN_COLLECTIVE(Reduce_scatter, Ireduce_scatter)
UNKNOWN_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block)
UNKNOWN_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather)
UNKNOWN_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv)
UNKNOWN_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall)
UNKNOWN_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv)
UNKNOWN_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw)
UNKNOWN_MOVE(Isendrecv)
UNKNOWN_MOVE(Isendrecv_replace)
UNKNOWN_MOVE(Win_create)
UNKNOWN_MOVE(Win_allocate)
UNKNOWN_MOVE(Win_allocate_shared)
UNKNOWN(Win_create_dynamic)
UNKNOWN(Psend_init)
UNKNOWN(Precv_init)
// clang-format on
