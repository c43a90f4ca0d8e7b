// A trainer class that logs each epoch's mean loss.
#include "case.h"
#include <vector>
__global__ void forward(const float *w, int batch, float *loss) { *loss = (w[0] - batch) * (w[0] - batch); }
__global__ void update(float *w, int batch, float rate) { w[0] -= rate * (w[0] - batch); }
class Trainer {
public:
    Trainer() { CHECK(cudaMalloc(&w_, 4)); CHECK(cudaMalloc(&loss_, 4)); CHECK(cudaMemset(w_, 0, 4)); CHECK(cudaStreamCreate(&stream_)); }
    ~Trainer() { cudaFree(w_); cudaFree(loss_); cudaStreamDestroy(stream_); }
    double epoch(int batches)
    {
        double running = 0.0;
        for (int b = 0; b < batches; ++b) {
            forward<<<1, 1, 0, stream_>>>(w_, b, loss_);
            update<<<1, 1, 0, stream_>>>(w_, b, 0.01f);
            CHECK(cudaGetLastError());
            float loss = 0.f;
            CHECK(cudaMemcpyAsync(&loss, loss_, sizeof(loss), cudaMemcpyDeviceToHost, stream_)); // must change
            CHECK(cudaStreamSynchronize(stream_));
            running += loss;
            curve_.push_back(loss);
            ++steps_;
        }
        return running / batches;
    }
    std::vector<float> curve_;
    long steps_ = 0;
private:
    float *w_, *loss_;
    cudaStream_t stream_;
};
int main(int argc, char **argv)
{
    Trainer trainer;
    for (int e = 0; e < 3; e++)
        printf("epoch %d loss %f\n", e, trainer.epoch(100 * argc));
    printf("%zu %f %ld\n", trainer.curve_.size(), trainer.curve_.back(), trainer.steps_);
}
