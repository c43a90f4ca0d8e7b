// What the headers of CUDA 12.0 lack. The program's CUDA may be newer than the one that we were built with,
// so nothing that the collector understands may depend on the headers' version. Those that have these check
// them.
#pragma once

#include <stddef.h>

#include <cuda.h>
#include <cupti.h>

// Offsets in CUPTI's parameter structs.
enum {
    BATCH_STREAM_OFFSET = 64,
    BATCH_V2_STREAM_OFFSET = 56,
    BATCH_3D_STREAM_OFFSET = 32,
    BATCH_3D_V2_STREAM_OFFSET = 24,
    PREFETCH_V2_STREAM_OFFSET = 32,
    ADDED_NODE_OFFSET = 32,
    ADDED_NODE_V2_OFFSET = 40,
    CHANGED_NODE_OFFSET = 8,
    CHANGED_EXEC_NODE_OFFSET = 16,
};

enum {
    COPY_IN_STREAM_ORDER = 1,
    LAUNCH_COMPLETION_EVENT = 12,
    FIRST_CUPTI_WITH_JIT_THREADS = 22, // that of CUDA 12.4
};

struct copy_attributes {
    int source_access_order;
    int hints_and_flags[5];
};

// Both versions begin alike.
struct copy_batch {
    const CUdeviceptr *destinations;
    const CUdeviceptr *sources;
    const size_t *sizes;
    size_t count;
    const struct copy_attributes *attributes;
    const size_t *first_copies;
    size_t attribute_count;
};

struct graph_node {
    CUgraphNodeType type;
    int reserved[3];
    CUevent event; // of a node that records one
};

struct jit_record {
    uint32_t kinds_and_device[4];
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t correlations_and_cache[4];
    uint32_t pid;
    uint32_t tid;
};

#if CUDA_VERSION < 12040
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes);
CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *bytes);
#endif

#if CUDA_VERSION >= 13000
#define MUST_AGREE(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours " is not " #theirs)
MUST_AGREE(BATCH_STREAM_OFFSET, offsetof(cuMemcpyBatchAsync_params, hStream));
MUST_AGREE(BATCH_V2_STREAM_OFFSET, offsetof(cuMemcpyBatchAsync_v2_params, hStream));
MUST_AGREE(BATCH_3D_STREAM_OFFSET, offsetof(cuMemcpy3DBatchAsync_params, hStream));
MUST_AGREE(BATCH_3D_V2_STREAM_OFFSET, offsetof(cuMemcpy3DBatchAsync_v2_params, hStream));
MUST_AGREE(PREFETCH_V2_STREAM_OFFSET, offsetof(cuMemPrefetchAsync_v2_params, hStream));
MUST_AGREE(ADDED_NODE_OFFSET, offsetof(cuGraphAddNode_params, nodeParams));
MUST_AGREE(ADDED_NODE_V2_OFFSET, offsetof(cuGraphAddNode_v2_params, nodeParams));
MUST_AGREE(CHANGED_NODE_OFFSET, offsetof(cuGraphNodeSetParams_params, nodeParams));
MUST_AGREE(CHANGED_EXEC_NODE_OFFSET, offsetof(cuGraphExecNodeSetParams_params, nodeParams));
MUST_AGREE(COPY_IN_STREAM_ORDER, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM);
MUST_AGREE(LAUNCH_COMPLETION_EVENT, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT);
MUST_AGREE(sizeof(struct copy_attributes), sizeof(CUmemcpyAttributes));
MUST_AGREE(offsetof(struct copy_batch, attribute_count), offsetof(cuMemcpyBatchAsync_params, numAttrs));
MUST_AGREE(offsetof(struct copy_batch, attribute_count), offsetof(cuMemcpyBatchAsync_v2_params, numAttrs));
MUST_AGREE(offsetof(struct graph_node, event), offsetof(CUgraphNodeParams, eventRecord.event));
MUST_AGREE(offsetof(struct jit_record, start_ns), offsetof(CUpti_ActivityJit2, start));
MUST_AGREE(offsetof(struct jit_record, tid), offsetof(CUpti_ActivityJit2, threadId));
#endif
