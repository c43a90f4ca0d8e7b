// Two ranks exchange a halo from the host, and one from the device. With an argument, they also send `extra`.
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime.h>
#include <mpi.h>

enum {
    BYTES = 1 << 20,
    STEPS = 20
};

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static unsigned exchange(const void *sent, int rank)
{
    static unsigned char received[BYTES];
    MPI_Request request;
    MPI_Irecv(received, BYTES, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(sent, BYTES, MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return received[1];
}

int main(int count, char **arguments)
{
    int rank;
    unsigned sum = 0;
    void *field, *edge, *extra, *halo;
    unsigned char *table;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    // Connects the ranks ahead of the GPU work, since MPI's system calls for that lift all guards.
    exchange((unsigned char[BYTES]){0}, rank);
    check(cudaMalloc(&field, BYTES));
    check(cudaMalloc(&edge, BYTES));
    check(cudaMalloc(&extra, BYTES));
    check(cudaMallocHost(&halo, BYTES));
    check(cudaMallocHost((void **)&table, 2 * (size_t)BYTES));
    for (int i = 0; i < 2 * BYTES; i++)
        table[i] = (unsigned char)(i + rank);
    for (int step = 0; step < STEPS; step++) {
        void *scratch;
        check(cudaMemcpyAsync(field, table + step, BYTES, cudaMemcpyHostToDevice, 0));
        check(cudaDeviceSynchronize()); // goes: MPI never has the field
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UNSIGNED, MPI_MAX, MPI_COMM_WORLD);
        check(cudaMemcpyAsync(halo, field, BYTES, cudaMemcpyDeviceToHost, 0));
        check(cudaDeviceSynchronize()); // stays: from the host
        sum += exchange(halo, rank);
        check(cudaMemsetAsync(edge, step + 1, BYTES, 0));
        check(cudaDeviceSynchronize()); // stays: from the device
        sum += exchange(edge, rank);
        check(cudaMemcpyAsync(extra, table + step + 2, BYTES, cudaMemcpyHostToDevice, 0));
        check(cudaDeviceSynchronize()); // needed with an argument
        if (count > 1)
            sum += exchange(extra, rank);
        check(cudaMalloc(&scratch, BYTES)); // no pool: it is sent
        check(cudaMemcpy(scratch, extra, BYTES, cudaMemcpyDeviceToDevice));
        check(cudaDeviceSynchronize());
        sum += exchange(scratch, rank);
        check(cudaFree(scratch));
    }
    if (rank == 0)
        printf("sum %u\n", sum);
    MPI_Finalize();
    return 0;
}
