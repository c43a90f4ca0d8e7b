// An asynchronous download into pageable memory blocks, and the caller reads the counts with no other wait.
#include "case.h"

__global__ void count_row_entries(unsigned *counts, int rows, unsigned pattern)
{
    device_work(100);
    EACH(i, rows) counts[i] = (pattern + i) * 2654435761u >> 26;
}

class SparseProduct {
public:
    explicit SparseProduct(int rows) : rows_(rows)
    {
        CHECK(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
        CHECK(cudaMalloc(&d_counts_, rows * sizeof(unsigned)));
        counts_ = (unsigned *)malloc(rows * sizeof(unsigned));
        memset(counts_, 0, rows * sizeof(unsigned));
    }
    ~SparseProduct()
    {
        free(counts_);
        cudaFree(d_counts_);
        cudaStreamDestroy(stream_);
    }
    unsigned estimate(unsigned pattern)
    {
        count_row_entries<<<8 * BLOCKS, THREADS, 0, stream_>>>(d_counts_, rows_, pattern);
        CHECK(cudaMemcpyAsync(counts_, d_counts_, rows_ * sizeof(unsigned), cudaMemcpyDeviceToHost, stream_));
        unsigned entries = 0;
        for (int row = 0; row < rows_; row += 64)
            entries = entries * 3 + counts_[row];
        return entries;
    }

private:
    int rows_;
    cudaStream_t stream_;
    unsigned *d_counts_, *counts_;
};

int main()
{
    unsigned total = 0;
    double begun = begin_case();
    SparseProduct product(1 << 13);
    for (unsigned pattern = 0; pattern < 500; pattern++)
        total = total * 31 + product.estimate(pattern);
    return end_case(begun, total);
}
