// The name in a directory's entry is the library's memory, which the next directory takes over.
#include "case.h"
#include <dirent.h>
#include <sys/stat.h>

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
static unsigned *d_name, *sum;
static void send(const char *name) { CHECK(cudaMemcpy(d_name, name, 12, cudaMemcpyHostToDevice)); }
static void hash_name(const char *name)
{
    send(name);
    add<<<1, 1>>>(d_name, sum);
}
static void hash_files(const char *folder)
{
    DIR *directory = opendir(folder);
    while (const dirent *entry = readdir(directory)) {
        if (entry->d_name[0] != '.')
            hash_name(entry->d_name);
    }
    closedir(directory);
}
int main(int argc, char **)
{
    d_name = on_device(64);
    sum = on_device(1);
    mkdir("train", 0777);
    mkdir("train/images_0001", 0777);
    mkdir("test", 0777);
    mkdir("test/images_0002", 0777);
    for (int epoch = 0; epoch < 200; epoch++)
        hash_files(argc > 1 && epoch % 2 ? "test" : "train");
    printf("%u\n", fetch(sum));
}
