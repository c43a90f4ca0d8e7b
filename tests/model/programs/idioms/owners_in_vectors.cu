// Owners of device memory are kept in vectors that are assigned, beside a random engine that shuffles.
#include "case.h"
#include <algorithm>
#include <memory>
#include <random>
#include <vector>
__global__ void add(unsigned *to, const unsigned *from, unsigned step) { *to = *to * 31 + *from + step; }
struct Number {
    unsigned *d = nullptr;
    Number()
    {
        CHECK(cudaMalloc(&d, 4)); // must change
        CHECK(cudaMemset(d, 0, 4));
    }
    Number(const Number &other) : Number() { *this = other; }
    Number &operator=(const Number &other) { CHECK(cudaMemcpy(d, other.d, 4, cudaMemcpyDeviceToDevice)); return *this; }
    ~Number() { cudaFree(d); }
};
struct Model {
    std::vector<Number> weights = std::vector<Number>(2), best;
    std::shared_ptr<unsigned> rate = std::make_shared<unsigned>(3);
    std::mt19937 engine;
    void train(unsigned step)
    {
        unsigned order[] = {0, 1};
        std::shuffle(order, order + 2, engine);
        Number gradient;
        add<<<1, 1>>>(gradient.d, weights[order[0]].d, step * *rate);
        add<<<1, 1>>>(weights[order[1]].d, gradient.d, step);
    }
};
int main(int argc, char **)
{
    Model model;
    unsigned result;
    for (unsigned step = 0; step < 60; step++) {
        model.train(step);
        if (step == 0 || argc > 1)
            model.best = model.weights;
    }
    CHECK(cudaMemcpy(&result, model.best[1].d, 4, cudaMemcpyDeviceToHost));
    printf("%u\n", result);
}
