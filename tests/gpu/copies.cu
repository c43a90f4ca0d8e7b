// Each kind of wasteful copy, in each shape, beside copies that only look wasteful.
#include "common.h"

const size_t WORDS = 1 << 20;
const size_t BYTES = WORDS * sizeof(unsigned);
const size_t ROW_BYTES = 4096;
const size_t ROWS = BYTES / ROW_BYTES / 2;

static __device__ unsigned table_symbol[WORDS];

static __global__ void read_symbol(unsigned *total)
{
    *total += table_symbol[5];
}

static __global__ void scribble_through(unsigned *const *table, unsigned value)
{
    table[0][WORDS / 2 + 1] = value;
}

// Buffers are never freed: that keeps malloc handing out whole mappings, whose every byte can be watched.
static unsigned *host_words()
{
    unsigned *words = (unsigned *)malloc(BYTES);
    for (size_t i = 0; i < WORDS; i++)
        words[i] = (unsigned)i * 2654435761U + checksum;
    return words;
}

SCENARIO duplicate_uploads(unsigned *total)
{
    unsigned *table = host_words();
    unsigned *pinned = pinned_words(4 * WORDS);
    unsigned *targets[] = {device_words(WORDS), device_words(WORDS), device_words(4 * WORDS),
                           device_words(WORDS)};
    cudaStream_t stream = new_stream(cudaStreamDefault);
    REPEAT (round, 2 * ROUNDS) {
        CHECK(cudaMemcpy(targets[0], table, BYTES, cudaMemcpyHostToDevice));    //! copy.duplicate
        CHECK(cudaMemcpy(targets[1] + 1, table, BYTES - 7, cudaMemcpyDefault)); //! copy.duplicate
        CHECK(cudaMemcpyAsync(targets[2], pinned, 4 * BYTES, cudaMemcpyHostToDevice,
                              stream)); //! copy.duplicate
        CHECK(cudaMemcpy2D(targets[3], 2 * ROW_BYTES, table, ROW_BYTES, ROW_BYTES, ROWS,
                           cudaMemcpyDefault));                //! needless
        CHECK(cudaMemcpyToSymbol(table_symbol, table, BYTES)); //! copy.duplicate
        for (unsigned *target : targets)
            slow_add<<<1, 1>>>(total, target + 9, 1);
        read_symbol<<<1, 1>>>(total);
    }
    for (unsigned *target : targets)
        use_and_free(target);
}

SCENARIO duplicate_on_the_device(unsigned *total)
{
    unsigned *source = device_words(WORDS);
    unsigned *destination = device_words(WORDS);
    REPEAT (round, ROUNDS) {
        CHECK(cudaMemcpy(destination, source, BYTES, cudaMemcpyDeviceToDevice)); //! needless
        slow_add<<<1, 1>>>(total, destination, 1);
    }
    use_and_free(source);
    use_and_free(destination);
}

SCENARIO duplicate_download()
{
    unsigned *values = device_words(WORDS);
    unsigned *copy = host_words();
    REPEAT (round, 2 * ROUNDS) {
        CHECK(cudaMemcpy(copy, values, BYTES, cudaMemcpyDeviceToHost)); //! copy.duplicate
        use_all(copy, WORDS);
    }
    use_and_free(values);
}

SCENARIO not_duplicates(unsigned *total)
{
    unsigned *initial = host_words();
    unsigned *edited = host_words();
    unsigned *targets[] = {device_words(WORDS), device_words(WORDS)};
    unsigned **table = (unsigned **)device_words(2);
    CHECK(cudaMemcpy(table, &targets[0], sizeof *table, cudaMemcpyHostToDevice));
    REPEAT (round, ROUNDS) {
        CHECK(cudaMemcpy(targets[0], initial, BYTES, cudaMemcpyHostToDevice)); //! needed content_changed
        scribble_through<<<1, 1>>>(table, round);
        edited[WORDS / 3] = round;
        CHECK(cudaMemcpy(targets[1], edited, BYTES, cudaMemcpyHostToDevice)); //! needed content_changed
        slow_add<<<1, 1>>>(total, targets[1] + WORDS / 3, 1);
    }
    CHECK(cudaFree(table));
    use_and_free(targets[0]);
    use_and_free(targets[1]);
}

SCENARIO round_trip()
{
    unsigned *image = host_words();
    unsigned *on_device = device_words(WORDS);
    REPEAT (round, 2 * ROUNDS) {
        CHECK(cudaMemcpy(on_device, image, BYTES, cudaMemcpyHostToDevice)); //! copy.round_trip
        slow_add<<<1, 1>>>(on_device, on_device + 1, 1);
        CHECK(cudaMemcpy(image, on_device, BYTES, cudaMemcpyDeviceToHost)); //! copy.round_trip
    }
    use_all(image, WORDS);
    use_and_free(on_device);
}

SCENARIO downloads()
{
    unsigned *copies[] = {host_words(), host_words(), host_words(), host_words()};
    unsigned *on_device = device_words(WORDS);
    REPEAT (round, 2 * ROUNDS) {
        slow_store<<<1, 1>>>(on_device, round + 1, 1);
        CHECK(cudaMemcpy(copies[0], on_device, BYTES, cudaMemcpyDeviceToHost)); //! copy.unread
        CHECK(cudaMemcpy(copies[1], on_device, BYTES, cudaMemcpyDeviceToHost)); //! copy.partial
        CHECK(cudaMemcpy(copies[2], on_device, BYTES, cudaMemcpyDeviceToHost)); //! needed host_read
        CHECK(cudaMemcpy(copies[3], on_device, BYTES, cudaMemcpyDeviceToHost)); //! needed host_read
        use_all(copies[1] + WORDS / 2, WORDS / 32);
        use_all(copies[2], WORDS);
        use(copies[3][0]);
    }
    use_and_free(on_device);
}

SCENARIO unread_on_the_device(unsigned *total)
{
    const size_t cleared_words = 256 * WORDS;
    unsigned *source = host_words();
    unsigned *uploaded = device_words(WORDS);
    unsigned *cleared = device_words(cleared_words);
    REPEAT (round, 2 * ROUNDS) {
        source[0] = round;
        CHECK(cudaMemcpy(uploaded, source, BYTES, cudaMemcpyHostToDevice)); //! copy.unread
        CHECK(cudaMemset(uploaded, 1, BYTES));
        CHECK(cudaMemset(cleared, 0, 4 * cleared_words)); //! memset.unread
        CHECK(cudaMemset(cleared, 2, 4 * cleared_words));
        slow_add<<<1, 1>>>(uploaded, cleared, 1);
        slow_add<<<1, 1>>>(total, uploaded, 1);
    }
    use_and_free(uploaded);
    use_and_free(cleared);
}

SCENARIO pageable(unsigned *total)
{
    unsigned *source = host_words();
    unsigned *on_device = device_words(WORDS);
    REPEAT (round, 8 * ROUNDS) {
        source[0] = round;
        CHECK(cudaMemcpy(on_device, source, BYTES, cudaMemcpyHostToDevice)); //! copy.pageable
        slow_add<<<1, 1>>>(total, on_device, 1);
    }
    use_and_free(on_device);
}

SCENARIO small_pieces(unsigned *total)
{
    const size_t piece = 16;
    unsigned *source = host_words();
    unsigned *on_device = device_words(WORDS);
    REPEAT (i, 600)
        CHECK(cudaMemcpy(on_device + i * piece, source + i * piece, 4 * piece,
                         cudaMemcpyHostToDevice)); //! copy.small
    slow_add<<<1, 1>>>(total, on_device, 1);
    use_and_free(on_device);
}

SCENARIO narrow_rows()
{
    const size_t rows = WORDS / 2;
    unsigned *column = pinned_words(rows);
    unsigned *on_device = device_words(16 * rows);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(on_device, round, 1);
        CHECK(cudaMemcpy2D(column, 4, on_device, 64, 4, rows, cudaMemcpyDeviceToHost)); //! copy.strided
        use_all(column, rows);
    }
    use_and_free(on_device);
    CHECK(cudaFreeHost(column));
}

// Whatever a copy's shape, the host's next write to its source needs a wait.
SCENARIO shapes()
{
    unsigned *source = pinned_words(1024);
    unsigned *on_device = device_words(1024);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>();
    CHECK(cudaMallocArray(&array, &format, 16, 16));
    cudaMemcpy3DParms box = {};
    box.srcPtr = make_cudaPitchedPtr(source, 64, 64, 4);
    box.dstPtr = make_cudaPitchedPtr(on_device, 128, 64, 4);
    box.extent = make_cudaExtent(64, 4, 4);
    box.kind = cudaMemcpyHostToDevice;
    REPEAT (round, ROUNDS) {
        CHECK(cudaMemcpy3DAsync(&box, stream));
        CHECK(cudaStreamSynchronize(stream)); //! needed host_write
        source[255]++;
        CHECK(cudaMemcpy2DToArrayAsync(array, 0, 0, source, 64, 64, 16, cudaMemcpyHostToDevice, stream));
        CHECK(cudaStreamSynchronize(stream)); //! needed host_write
        source[255]++;
        CHECK(cudaMemcpyPeerAsync(on_device + 512, 0, on_device, 0, 64, stream));
        CHECK(cudaStreamSynchronize(stream)); //! needed stream_order
        CHECK(cudaMemcpy(source, on_device + 512, 4, cudaMemcpyDeviceToHost));
#if CUDART_VERSION >= 13000
        void *destinations[] = {on_device, on_device + 64};
        const void *sources[] = {source, source + 64};
        size_t sizes[] = {64, 64};
        cudaMemcpyAttributes order = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
        size_t first = 0;
        CHECK(cudaMemcpyBatchAsync(destinations, sources, sizes, 2, &order, &first, 1, stream));
#else
        CHECK(cudaMemcpyAsync(on_device + 64, source + 64, 64, cudaMemcpyDefault, stream));
#endif
        CHECK(cudaStreamSynchronize(stream)); //! needed host_write
        source[64]++;
    }
    CHECK(cudaFreeArray(array));
    use_and_free(on_device);
    CHECK(cudaFreeHost(source));
}

int main()
{
    unsigned *total = device_words(1);
    duplicate_uploads(total);
    duplicate_on_the_device(total);
    duplicate_download();
    not_duplicates(total);
    round_trip();
    downloads();
    unread_on_the_device(total);
    pageable(total);
    small_pieces(total);
    narrow_rows();
    shapes();
    use_and_free(total);
    return finish();
}
