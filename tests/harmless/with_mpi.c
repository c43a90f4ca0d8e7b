// Scenarios for two ranks. The buffers are large enough for one rank to read them from the other's memory.
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mpi.h>

#include "scenario.h"

enum {
    HALF = WORDS / 2
};

static int start_mpi(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

// Over TCP, MPICH 4.0 hangs if a rank begins MPI_Finalize while the other is still in an earlier call.
static void end_mpi_together(int rank)
{
    const char *const signs[] = {"rank 0 is done", "rank 1 is done"};
    REQUIRE(mkdir(signs[rank], S_IRWXU) == 0);
    while (rmdir(signs[!rank]) != 0)
        usleep(1000);
    MPI_Finalize();
}

SCENARIO(exchanges)
{
    int rank = start_mpi();
    unsigned *received = malloc(BYTES);
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
        launch_store((CUdeviceptr)pinned, 2 * round + (unsigned)rank);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Sendrecv(pinned, WORDS, MPI_UNSIGNED, !rank, 0, received, WORDS, MPI_UNSIGNED, !rank, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        REQUIRE(received[0] == 2 * round + !rank);
    }
    free(received);
    end_mpi_together(rank);
}

// The kernel is given an allocation of which MPI still has a part. Once it has none, waits can be judged
// again.
SCENARIO(requests)
{
    int rank = start_mpi();
    MPI_Request requests[2];
    for (unsigned round = 0; round < ROUNDS; round++) {
        REQUIRE(cuMemcpyDtoHAsync(pinned, on_device, BYTES, NULL) == CUDA_SUCCESS);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Irecv(pinned + HALF, HALF, MPI_UNSIGNED, !rank, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(pinned, HALF, MPI_UNSIGNED, !rank, 0, MPI_COMM_WORLD, &requests[1]);
        launch_store(on_device, round + 1);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
        for (int is_done = false; !is_done;)
            MPI_Testall(2, requests, &is_done, (MPI_Status[2]){0});
        REQUIRE(round == 0 || pinned[HALF] == round);
    }
    MPI_Finalize();
}

// Rank 1 fetches the bytes only after rank 0's kernel has been given their allocation.
SCENARIO(kernel_beside_a_send)
{
    int rank = start_mpi();
    MPI_Request request = MPI_REQUEST_NULL;
    for (unsigned round = 0; round < ROUNDS; round++) {
        pinned[WORDS - 1] = rank == 0 ? round : ROUNDS;
        if (rank == 0)
            MPI_Isend(pinned + HALF, HALF, MPI_UNSIGNED, 1, 0, MPI_COMM_WORLD, &request);
        launch_store((CUdeviceptr)pinned, round);
        MPI_Barrier(MPI_COMM_WORLD);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
        if (rank == 1)
            MPI_Recv(pinned + HALF, HALF, MPI_UNSIGNED, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(pinned[WORDS - 1] == round);
    }
    MPI_Finalize();
}

// What only the root passes is garbage at the other rank.
SCENARIO(collectives)
{
    int rank = start_mpi();
    unsigned *all = rank == 0 ? malloc(BYTES) : NULL;
    const int counts[] = {HALF, HALF};
    const int displacements[] = {HALF, 0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuMemcpyDtoH(pinned, on_device, BYTES) == CUDA_SUCCESS); //! needed message
        MPI_Allreduce(MPI_IN_PLACE, pinned, WORDS, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
        launch_store(on_device, round + ROUNDS);
        REQUIRE(cuMemcpyDtoHAsync(pinned + HALF, on_device, BYTES / 2, NULL) == CUDA_SUCCESS);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Gatherv(pinned + HALF, HALF, MPI_UNSIGNED, all, rank == 0 ? counts : NULL,
                    rank == 0 ? displacements : NULL, rank == 0 ? MPI_UNSIGNED : MPI_DATATYPE_NULL, 0,
                    MPI_COMM_WORLD);
        REQUIRE(pinned[0] == 2 * round && (!all || all[0] == round + ROUNDS));
        launch_store(on_device, 0);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed barrier
        MPI_Barrier(MPI_COMM_WORLD);
    }
    free(all);
    MPI_Finalize();
}

// Only the last of the words that the type picks is one that the download brings.
SCENARIO(strided_type)
{
    int rank = start_mpi();
    MPI_Datatype ends;
    unsigned received[2];
    MPI_Type_vector(2, 1, HALF, MPI_UNSIGNED, &ends);
    MPI_Type_commit(&ends);
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuMemcpyDtoHAsync(pinned + HALF, on_device, BYTES / 2, NULL) == CUDA_SUCCESS);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Sendrecv(pinned, 1, ends, !rank, 0, received, 2, MPI_UNSIGNED, !rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        REQUIRE(received[1] == round);
    }
    MPI_Type_free(&ends);
    MPI_Finalize();
}

// The stand-in's device memory is the host's, so any MPI can send it.
SCENARIO(from_the_device)
{
    int rank = start_mpi();
    CUdeviceptr other = new_buffer();
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(other, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
        launch_store(on_device, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Sendrecv_replace((void *)on_device, WORDS, MPI_UNSIGNED, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
}

SCENARIO(persistent_requests)
{
    int rank = start_mpi();
    MPI_Request requests[2];
    MPI_Recv_init(pinned + HALF, HALF, MPI_UNSIGNED, !rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(pinned, HALF, MPI_UNSIGNED, !rank, 0, MPI_COMM_WORLD, &requests[1]);
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
        REQUIRE(cuMemcpyDtoHAsync(pinned, on_device, BYTES / 2, NULL) == CUDA_SUCCESS);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
        REQUIRE(pinned[HALF] == round);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Finalize();
}

static void poll_for_message(MPI_Comm group, int *value)
{
    MPI_Message message;
    for (int is_there = false; !is_there;)
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, group, &is_there, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

static void receive_with_requests(MPI_Comm group, int *values)
{
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int count;
    int indexes[2];
    MPI_Irecv(values, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, group, &requests[1]);
    MPI_Waitany(2, requests, indexes, MPI_STATUS_IGNORE);
    MPI_Irecv(values + 1, 1, MPI_INT, MPI_ANY_SOURCE, 3, group, &requests[1]);
    for (count = 0; count == 0;)
        MPI_Testsome(2, requests, &count, indexes, (MPI_Status[2]){0});
}

// In the group, the ranks have each other's numbers.
SCENARIO(ways_to_receive)
{
    const int message_count = 5;
    int rank = start_mpi();
    int values[5] = {0};
    MPI_Comm group;
    MPI_Status status;
    guard_pinned(0);
    MPI_Comm_split(MPI_COMM_WORLD, 0, !rank, &group);
    for (int tag = 0; rank == 1 && tag < message_count; tag++)
        MPI_Ssend(&tag, 1, MPI_INT, 1, tag, group);
    if (rank == 0) {
        MPI_Recv(values, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, group, MPI_STATUS_IGNORE);
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, group, &status);
        MPI_Recv(values + 1, 1, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, group, MPI_STATUS_IGNORE);
        receive_with_requests(group, values + 2);
        poll_for_message(group, values + 4);
        REQUIRE(values[1] == 1 && values[2] == 2 && values[3] == 3 && values[4] == 4);
    }
    MPI_Sendrecv_replace(values, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, group, MPI_STATUS_IGNORE);
    MPI_Comm_free(&group);
    MPI_Comm_dup(MPI_COMM_WORLD, &group);
    MPI_Bcast(values, 1, MPI_INT, 1, group);
    MPI_Comm_free(&group);
    MPI_Finalize();
}

// Each receive that is cancelled is followed by one that gets a message.
SCENARIO(cancelled_receives)
{
    int rank = start_mpi();
    int value;
    MPI_Request request;
    guard_pinned(0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        MPI_Irecv(&value, 1, MPI_INT, round % 2 ? MPI_ANY_SOURCE : !rank, 0, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        if (round < 2)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        else
            MPI_Request_free(&request);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Sendrecv(&rank, 1, MPI_INT, !rank, 0, &value, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        REQUIRE(value == !rank);
    }
    MPI_Finalize();
}

// They are more than the buffers that may be in use at once, and none is known to end.
SCENARIO(freed_sends)
{
    const int send_count = 5000;
    int rank = start_mpi();
    static int value;
    MPI_Request request;
    for (int i = 0; rank == 0 && i < send_count; i++) {
        MPI_Issend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; rank == 1 && i < send_count; i++)
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store((CUdeviceptr)pinned, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed message
        MPI_Bcast(pinned, WORDS, MPI_UNSIGNED, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
}

// Two messages differ only in their communicator, and the receive of the later one is posted first.
static void overtake(MPI_Comm group, int rank)
{
    int values[2] = {0};
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) {
        MPI_Irecv(values, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Recv(values + 1, 1, MPI_INT, 1, 0, group, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(values, 1, MPI_INT, 0, 0, group);
    }
    MPI_Barrier(group);
    if (rank == 1)
        MPI_Send(values, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO(communicators_with_the_same_members)
{
    int rank = start_mpi();
    const int one = 1;
    const int other = !rank;
    MPI_Comm groups[10];
    MPI_Group members;
    guard_pinned(0);
    MPI_Comm_group(MPI_COMM_WORLD, &members);
    MPI_Comm_dup(MPI_COMM_WORLD, &groups[0]);
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &groups[1]);
    MPI_Comm_create(MPI_COMM_WORLD, members, &groups[2]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &groups[3]);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &groups[4]);
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, &one, false, &groups[5]);
    MPI_Cart_sub(groups[5], &one, &groups[6]);
    MPI_Graph_create(MPI_COMM_WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, false, &groups[7]);
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &other, &one, MPI_INFO_NULL, false, &groups[8]);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &other, &one, 1, &other, &one, MPI_INFO_NULL, false,
                                   &groups[9]);
    for (size_t i = 0; i < sizeof groups / sizeof(MPI_Comm); i++) {
        overtake(groups[i], rank);
        MPI_Comm_free(&groups[i]);
    }
    MPI_Group_free(&members);
    MPI_Finalize();
}

static void *talk_to_itself(void *tag)
{
    int values[2] = {0};
    MPI_Request request;
    for (int i = 0; i < 2000; i++) {
        MPI_Irecv(values, 1, MPI_INT, 0, *(int *)tag, MPI_COMM_SELF, &request);
        MPI_Send(values + 1, 1, MPI_INT, 0, *(int *)tag, MPI_COMM_SELF);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

// One thread's new request gets the handle that the other's has just lost.
SCENARIO(threads)
{
    int level;
    int tags[] = {0, 1};
    pthread_t other;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    guard_pinned(0);
    REQUIRE(level == MPI_THREAD_MULTIPLE && pthread_create(&other, NULL, talk_to_itself, &tags[1]) == 0);
    talk_to_itself(&tags[0]);
    pthread_join(other, NULL);
    MPI_Finalize();
}

// Rank 0 loses its core for 100 ms while it spins, and only then has rank 1 send.
static void spin(int rank, bool leaves_request)
{
    const int tests_before_the_pause = 1000;
    int value = 0;
    MPI_Request request;
    if (rank == 1) {
        while (rmdir("spun") != 0)
            usleep(1000);
        MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int count = 0, is_done = false; !is_done; count++) {
        if (count == tests_before_the_pause)
            REQUIRE(usleep(100000) == 0 && mkdir("spun", S_IRWXU) == 0);
        if (leaves_request)
            MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
        else
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO(spins)
{
    int rank = start_mpi();
    guard_pinned(0);
    spin(rank, false);
    spin(rank, true);
    MPI_Finalize();
}

// No argument tells the group of the last three calls on the file.
SCENARIO(shared_file)
{
    int rank = start_mpi();
    MPI_File file;
    guard_pinned(0);
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    REQUIRE(MPI_File_write_at_all(file, rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    MPI_File_close(&file);
    MPI_Finalize();
}

// Rank 1 has host work, for which rank 0 waits.
SCENARIO(unbalanced)
{
    int rank = start_mpi();
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store(on_device, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
        if (rank == 1)
            usleep(100000);
        MPI_Allreduce(MPI_IN_PLACE, &(int){rank}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    end_mpi_together(rank);
}

SCENARIO(one_is_killed)
{
    int rank = start_mpi();
    guard_pinned(1);
    MPI_Finalize();
    if (rank == 1)
        raise(SIGKILL);
}

SCENARIO(window)
{
    int rank = start_mpi();
    MPI_Win window;
    unsigned *fetched = malloc(BYTES);
    guard_pinned(0);
    MPI_Win_create(pinned, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    for (unsigned round = 0; round < ROUNDS; round++) {
        launch_store((CUdeviceptr)pinned, round);
        REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown unwatched
        MPI_Win_fence(0, window);
        MPI_Get(fetched, WORDS, MPI_UNSIGNED, !rank, 0, WORDS, MPI_UNSIGNED, window);
        MPI_Win_fence(0, window);
        REQUIRE(fetched[0] == round);
    }
    free(fetched);
    MPI_Win_free(&window);
    MPI_Finalize();
}
