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

// Likewise, in words of 8 bytes.
enum {
    PREFETCH_BATCH_STREAM_WORD = 7,
    DISCARD_BATCH_STREAM_WORD = 4,
    DECOMPRESS_STREAM_WORD = 4,
    ATTRIBUTED_COPY_STREAM_WORD = 4,
    ATTRIBUTED_3D_STREAM_WORD = 2,
};

enum {
    OPERAND_IS_POINTER = 1,
    COPY_IN_STREAM_ORDER = 1,
    LAUNCH_COMPLETION_EVENT = 12,
    FIRST_CUPTI_WITH_JIT_THREADS = 22, // that of CUDA 12.4
};

// Values of CUptiResult.
enum {
    CUPTI_REFUSES_CONFIDENTIAL_MODE = 41,
    CUPTI_REFUSES_MINING_GPU = 42,
    CUPTI_REFUSES_MIG = 43,
    CUPTI_REFUSES_SLI = 44,
    CUPTI_REFUSES_WSL = 45,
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

struct attributed_copy {
    CUdeviceptr destination;
    CUdeviceptr source;
    size_t bytes;
    const struct copy_attributes *attributes;
};

struct copy_operand {
    int type;
    uint64_t address; // or an array's handle
    size_t row_length;
    size_t layer_height;
    int hint[2];
};

struct copy_3d_operation {
    struct copy_operand source;
    struct copy_operand destination;
    size_t width;
    size_t height;
    size_t depth;
    int source_access_order;
    unsigned flags;
};

// Both versions begin alike.
struct copy_3d_batch {
    size_t count;
    const struct copy_3d_operation *copies;
};

// How batches of prefetches and of discards begin.
struct range_batch {
    const CUdeviceptr *addresses;
    const size_t *sizes;
    size_t count;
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
#define WORD_OF(function, field) (offsetof(function##_params, field) / sizeof(uint64_t))
MUST_AGREE(PREFETCH_BATCH_STREAM_WORD, WORD_OF(cuMemPrefetchBatchAsync, hStream));
MUST_AGREE(PREFETCH_BATCH_STREAM_WORD, WORD_OF(cuMemDiscardAndPrefetchBatchAsync, hStream));
MUST_AGREE(DISCARD_BATCH_STREAM_WORD, WORD_OF(cuMemDiscardBatchAsync, hStream));
MUST_AGREE(DECOMPRESS_STREAM_WORD, WORD_OF(cuMemBatchDecompressAsync, stream));
MUST_AGREE(offsetof(struct range_batch, count), offsetof(cuMemDiscardBatchAsync_params, count));
MUST_AGREE(offsetof(struct copy_3d_batch, copies), offsetof(cuMemcpy3DBatchAsync_params, opList));
MUST_AGREE(sizeof(struct copy_3d_operation), sizeof(CUDA_MEMCPY3D_BATCH_OP));
MUST_AGREE(offsetof(struct copy_3d_operation, width), offsetof(CUDA_MEMCPY3D_BATCH_OP, extent));
MUST_AGREE(offsetof(struct copy_3d_operation, destination), offsetof(CUDA_MEMCPY3D_BATCH_OP, dst));
MUST_AGREE(offsetof(struct copy_operand, layer_height), offsetof(CUmemcpy3DOperand, op.ptr.layerHeight));
MUST_AGREE(CUPTI_REFUSES_CONFIDENTIAL_MODE, CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED);
MUST_AGREE(CUPTI_REFUSES_MINING_GPU, CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED);
MUST_AGREE(CUPTI_REFUSES_MIG, CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED);
MUST_AGREE(CUPTI_REFUSES_SLI, CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED);
MUST_AGREE(CUPTI_REFUSES_WSL, CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED);
MUST_AGREE(OPERAND_IS_POINTER, CU_MEMCPY_OPERAND_TYPE_POINTER);
MUST_AGREE(COPY_IN_STREAM_ORDER, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM);
MUST_AGREE(LAUNCH_COMPLETION_EVENT, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT);
MUST_AGREE(sizeof(struct copy_attributes), sizeof(CUmemcpyAttributes));
MUST_AGREE(offsetof(struct copy_batch, attribute_count), offsetof(cuMemcpyBatchAsync_params, numAttrs));
MUST_AGREE(offsetof(struct copy_batch, attribute_count), offsetof(cuMemcpyBatchAsync_v2_params, numAttrs));
MUST_AGREE(offsetof(struct graph_node, event), offsetof(CUgraphNodeParams, eventRecord.event));
MUST_AGREE(offsetof(struct jit_record, start_ns), offsetof(CUpti_ActivityJit2, start));
MUST_AGREE(offsetof(struct jit_record, tid), offsetof(CUpti_ActivityJit2, threadId));
#endif

#if CUDA_VERSION >= 13020
MUST_AGREE(ATTRIBUTED_COPY_STREAM_WORD, WORD_OF(cuMemcpyWithAttributesAsync, hStream));
MUST_AGREE(ATTRIBUTED_3D_STREAM_WORD, WORD_OF(cuMemcpy3DWithAttributesAsync, hStream));
MUST_AGREE(offsetof(struct attributed_copy, attributes), offsetof(cuMemcpyWithAttributesAsync_params, attr));
#endif
