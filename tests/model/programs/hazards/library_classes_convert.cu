// Each loop's source changes by way of something that a class of the library has converted or made.
#include "case.h"
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <variant>

enum { N = 1 << 13 };
static unsigned by_lambda[N], by_deleter[N], by_wrapper[N], by_map[N], by_variant[N], spare[N];
static struct Layer { unsigned weights[N]; } layer;
struct Release { void operator()(int *item) const { by_deleter[1]++; delete item; } };
struct View { unsigned *items = by_variant; };
struct Box { std::variant<View, int> content; };
static void idle() {}
static std::unique_ptr<int, Release> make() { return std::unique_ptr<int, Release>(new int); }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[1]; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned sum, *d, *d_sum;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, N * 4));
    CHECK(cudaMalloc(&d_sum, 4));
    CHECK(cudaMemset(d_sum, 0, 4));

    std::pair<int, void (*)()> job(0, idle);
    if (other)
        job = std::pair<int, void (*)()>(1, [] { by_lambda[1]++; });
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, by_lambda, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        job.second();
    }

    std::shared_ptr<int> held = make();
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, by_deleter, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other)
            held.reset();
    }

    std::optional<std::reference_wrapper<unsigned>> knob = std::ref(spare[0]);
    knob = by_wrapper[1];
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, by_wrapper, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other)
            knob->get()++;
    }

    std::pair<int, unsigned *> entries[1];
    entries[0].second = by_map;
    std::map<int, unsigned *> named(entries, entries + 1);
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, by_map, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other)
            named[0][1]++;
    }

    std::function<unsigned (&(Layer &))[N]> pick = [](Layer &) -> unsigned (&)[N] { return spare; };
    if (other)
        pick = &Layer::weights;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, layer.weights, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        pick(layer)[1]++;
    }

    Box box;
    unsigned *items = std::get<0>(box.content).items;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, by_variant, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(d, d_sum);
        if (other)
            items[1]++;
    }
    CHECK(cudaMemcpy(&sum, d_sum, 4, cudaMemcpyDeviceToHost));
    return end_case(begun, sum);
}
