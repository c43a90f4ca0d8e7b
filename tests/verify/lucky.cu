// Each scene has a wait that it needs, and then a pause that hides the lack of that wait in a plain run.
// Usage: lucky SCENE...
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call)                                                         \
    do {                                                                    \
        cudaError_t status = (call);                                        \
        if (status != cudaSuccess) {                                        \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(status)); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)

const size_t BUFFER_BYTES = 1 << 20;
const int PAUSE_US = 15000;

__global__ void store(int *target, int value)
{
    *target = value;
}

__global__ void copy(int *target, const int *source)
{
    *target = *source;
}

static int *new_pinned_buffer()
{
    int *buffer;
    CHECK(cudaMallocHost(&buffer, BUFFER_BYTES));
    memset(buffer, 0, BUFFER_BYTES);
    return buffer;
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static int host_read()
{
    int *result = new_pinned_buffer();
    store<<<1, 1>>>(result, 1);
    CHECK(cudaStreamSynchronize(0)); // wait: host_read
    usleep(PAUSE_US);
    return *result;
}

static int after_reset()
{
    host_read();
    CHECK(cudaDeviceReset());
    int *result = new_pinned_buffer();
    store<<<1, 1>>>(result, 2);
    CHECK(cudaDeviceSynchronize()); // wait: after_reset
    usleep(PAUSE_US);
    return *result;
}

static int two_streams()
{
    int *values = new_pinned_buffer();
    cudaStream_t producer = new_stream();
    cudaStream_t consumer = new_stream();
    store<<<1, 1, 0, producer>>>(values, 3);
    CHECK(cudaStreamSynchronize(producer)); // wait: two_streams
    usleep(PAUSE_US);
    copy<<<1, 1, 0, consumer>>>(values + 1, values);
    CHECK(cudaStreamSynchronize(consumer)); // wait: needless
    CHECK(cudaDeviceSynchronize());
    return values[1];
}

static int upload()
{
    int *source = new_pinned_buffer();
    int *on_device;
    int result;
    CHECK(cudaMalloc(&on_device, BUFFER_BYTES));
    *source = 4;
    CHECK(cudaMemcpyAsync(on_device, source, BUFFER_BYTES, cudaMemcpyHostToDevice));
    CHECK(cudaDeviceSynchronize()); // wait: upload
    usleep(PAUSE_US);
    *source = 0;
    CHECK(cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost));
    return result;
}

// The kernel copies the number of the graph's nodes, so a delay that was captured would show.
static int graph()
{
    int *values = new_pinned_buffer();
    cudaStream_t stream = new_stream();
    cudaGraph_t captured;
    cudaGraphExec_t runnable;
    size_t node_count;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    copy<<<1, 1, 0, stream>>>(values + 1, values);
    CHECK(cudaStreamEndCapture(stream, &captured));
    CHECK(cudaGraphGetNodes(captured, NULL, &node_count));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, captured, 0));
    values[0] = (int)node_count;
    CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaStreamSynchronize(stream)); // wait: graph
    usleep(PAUSE_US);
    return values[1];
}

static const struct scene {
    const char *name;
    int (*play)();
} scenes[] = {
    {"host_read", host_read}, {"after_reset", after_reset}, {"two_streams", two_streams}, {"upload", upload},
    {"graph", graph},
};

static const scene *find_scene(const char *name)
{
    for (const scene &known : scenes) {
        if (strcmp(known.name, name) == 0)
            return &known;
    }
    fprintf(stderr, "there is no scene %s: lucky.cu lists them\n", name);
    exit(2);
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        printf("%s %d\n", arguments[i], find_scene(arguments[i])->play());
        CHECK(cudaGetLastError());
        CHECK(cudaDeviceSynchronize());
    }
    return 0;
}
