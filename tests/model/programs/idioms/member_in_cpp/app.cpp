// Built by the host's compiler, without CUDA's headers.
#include <cstdio>
#include <vector>

void gpu_start(int count);
void gpu_draw(int *image, int count, int frame);

struct Window {
    explicit Window(int count) : image(count) {}
    std::vector<int> image;
};

int main(int argc, char **)
{
    Window window(1 << 18);
    gpu_start(1 << 18);
    for (int frame = 0; frame < 60; frame++) {
        gpu_draw(window.image.data(), 1 << 18, frame * argc);
        int sum = 0;
        for (int value : window.image)
            sum += value;
        printf("%d\n", sum);
    }
}
