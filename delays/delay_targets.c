#include "delays/delay_targets.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "inject/macros.h"
#include "inject/newer_cuda.h"

enum stream_place {
    IN_PARAMETERS,
    IN_LAUNCH_CONFIGURATION,
    DEFAULT_STREAM,
};

// The variants for the per-thread default stream have the same parameters.
struct delay_target {
    const char *name;
    enum stream_place place;
    size_t offset;
};

// clang-format off
#define ON_STREAM(function) {#function, IN_PARAMETERS, offsetof(function##_params, hStream)}
#define ON_DEFAULT_STREAM(function) {#function, DEFAULT_STREAM}
// clang-format on

// Of the copies without "Async", those within the device do not block.
static const struct delay_target targets[] = {
    ON_STREAM(cuLaunchKernel),
    ON_STREAM(cuLaunchCooperativeKernel),
    {"cuLaunchKernelEx", IN_LAUNCH_CONFIGURATION},
    ON_STREAM(cuGraphLaunch),
    ON_STREAM(cuLaunchHostFunc),
    ON_STREAM(cuStreamAddCallback),
    ON_STREAM(cuMemcpyAsync),
    ON_STREAM(cuMemcpyHtoDAsync_v2),
    ON_STREAM(cuMemcpyDtoHAsync_v2),
    ON_STREAM(cuMemcpyDtoDAsync_v2),
    ON_STREAM(cuMemcpyPeerAsync),
    ON_STREAM(cuMemcpyHtoAAsync_v2),
    ON_STREAM(cuMemcpyAtoHAsync_v2),
    ON_STREAM(cuMemcpy2DAsync_v2),
    ON_STREAM(cuMemcpy3DAsync_v2),
    ON_STREAM(cuMemcpy3DPeerAsync),
    {"cuMemcpyBatchAsync", IN_PARAMETERS, BATCH_STREAM_OFFSET},
    {"cuMemcpyBatchAsync_v2", IN_PARAMETERS, BATCH_V2_STREAM_OFFSET},
    {"cuMemcpy3DBatchAsync", IN_PARAMETERS, BATCH_3D_STREAM_OFFSET},
    {"cuMemcpy3DBatchAsync_v2", IN_PARAMETERS, BATCH_3D_V2_STREAM_OFFSET},
    ON_STREAM(cuMemsetD8Async),
    ON_STREAM(cuMemsetD16Async),
    ON_STREAM(cuMemsetD32Async),
    ON_STREAM(cuMemsetD2D8Async),
    ON_STREAM(cuMemsetD2D16Async),
    ON_STREAM(cuMemsetD2D32Async),
    ON_DEFAULT_STREAM(cuMemcpy),
    ON_DEFAULT_STREAM(cuMemcpyDtoD_v2),
    ON_DEFAULT_STREAM(cuMemcpyDtoA_v2),
    ON_DEFAULT_STREAM(cuMemcpyAtoD_v2),
    ON_DEFAULT_STREAM(cuMemcpyAtoA_v2),
    ON_DEFAULT_STREAM(cuMemcpy2D_v2),
    ON_DEFAULT_STREAM(cuMemcpy2DUnaligned_v2),
    ON_DEFAULT_STREAM(cuMemcpy3D_v2),
    ON_DEFAULT_STREAM(cuMemcpyPeer),
    ON_DEFAULT_STREAM(cuMemcpy3DPeer),
    ON_DEFAULT_STREAM(cuMemsetD8_v2),
    ON_DEFAULT_STREAM(cuMemsetD16_v2),
    ON_DEFAULT_STREAM(cuMemsetD32_v2),
    ON_DEFAULT_STREAM(cuMemsetD2D8_v2),
    ON_DEFAULT_STREAM(cuMemsetD2D16_v2),
    ON_DEFAULT_STREAM(cuMemsetD2D32_v2),
};

static bool uses_per_thread_stream(const char *name)
{
    return fnmatch("*_pt[sd][zs]", name, 0) == 0;
}

const struct delay_target *delay_target_find(const char *name)
{
    size_t length = strlen(name) - (uses_per_thread_stream(name) ? strlen("_ptsz") : 0);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strlen(targets[i].name) == length && memcmp(targets[i].name, name, length) == 0)
            return &targets[i];
    }
    return NULL;
}

CUstream delay_target_stream(const struct delay_target *target, const char *name, const void *parameters)
{
    CUstream stream = NULL;
    if (target->place == IN_PARAMETERS) {
        stream = *(const CUstream *)((const char *)parameters + target->offset);
    } else if (target->place == IN_LAUNCH_CONFIGURATION) {
        const CUlaunchConfig *configuration = ((const cuLaunchKernelEx_params *)parameters)->config;
        stream = configuration ? configuration->hStream : NULL;
    }
    if (stream)
        return stream;
    return uses_per_thread_stream(name) ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}
