// A member of an aggregate is made by a constructor that counts in the table.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *d, *d_sum;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static unsigned h[N];
struct Ticket { unsigned number; Ticket(int queue) : number(h[queue]++) {} };
struct Job { unsigned step; Ticket ticket; };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d, 0, N * 4));
    CHECK(cudaMemset(d_sum, 0, 4));
    fill(h, N, 3);
    for (unsigned step = 0; step < 300; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other) {
            Job job = {step, 1};
            total += job.ticket.number;
        }
    }
    unsigned sum;
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    total += sum;
    return end_case(begun, total);
}
