// The runtime and driver APIs, and the libraries that work through a handle.
#include "advisor/tree/library_rows.h"

const struct library_call cuda_rows[] = {
    {"cudaDeviceSynchronize cudaThreadSynchronize cuCtxSynchronize", CALL_DEVICE_WAIT},
    {"cudaStreamSynchronize cuStreamSynchronize", CALL_STREAM_WAIT, .stream = 1},
    {"cudaEventSynchronize cuEventSynchronize", CALL_EVENT_WAIT, .event = 1},
    {"cudaGetLastError cudaPeekAtLastError", CALL_ERROR_QUERY},

    {"cudaMemcpy", CALL_COPY, 1, 2, .size = 3, .direction = 4},
    {"cudaMemcpy2D", CALL_COPY, 1, 3, .direction = 7},
    {"cudaMemcpyToSymbol", CALL_COPY, 1, 2, .size = 3, .direction = 5},
    {"cudaMemcpyFromSymbol", CALL_COPY, 1, 2, .size = 3, .direction = 5},
    {"cudaMemcpyToArray", CALL_COPY, 1, 4, .size = 5, .direction = 6},
    {"cudaMemcpy2DToArray", CALL_COPY, 1, 4, .direction = 8},
    {"cuMemcpy[HD]to[HD]_v2 cuMemcpy", CALL_COPY, 1, 2, .size = 3},
    {"cudaMemcpyAsync", CALL_COPY, 1, 2, .size = 3, .direction = 4, .stream = 5, .is_async = true},
    {"cudaMemcpy2DAsync", CALL_COPY, 1, 3, .direction = 7, .stream = 8, .is_async = true},
    {"cudaMemcpyToSymbolAsync cudaMemcpyFromSymbolAsync", CALL_COPY, 1, 2, .size = 3, .direction = 5,
     .stream = 6, .is_async = true},
    {"cuMemcpy[HD]to[HD]Async_v2 cuMemcpyAsync", CALL_COPY, 1, 2, .size = 3, .stream = 4, .is_async = true},
    {"cudaMemcpyPeer", CALL_COPY, 1, 3, .size = 5},
    {"cudaMemcpyPeerAsync", CALL_COPY, 1, 3, .size = 5, .stream = 6, .is_async = true},
    {"cudaMemcpy3D cudaMemcpy3DPeer cuMemcpy[23]D_v2 cuMemcpy2DUnaligned_v2", CALL_COPY, 1, 1,
     .is_described = true},
    {"cudaMemcpy3DAsync cudaMemcpy3DPeerAsync cuMemcpy[23]DAsync_v2", CALL_COPY, 1, 1, .is_described = true,
     .stream = 2, .is_async = true},
    {"cudaMemset cudaMemset2D cuMemsetD8_v2 cuMemsetD16_v2 cuMemsetD32_v2", CALL_MEMSET, 1, .is_async = true},
    {"cudaMemsetAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async", CALL_MEMSET, 1, .stream = 4,
     .is_async = true},
    {"cudaMemset2DAsync", CALL_MEMSET, 1, .stream = 6, .is_async = true},

    {"cudaMalloc cudaMallocPitch cudaMallocArray cuMemAlloc_v2 cuMemAllocPitch_v2", CALL_ALLOCATE, 1,
     .memory = MEMORY_OF_DEVICE},
    {"cudaMallocHost cudaHostAlloc cudaMallocManaged cuMemAllocHost_v2 cuMemHostAlloc cuMemAllocManaged",
     CALL_ALLOCATE, 1, .memory = MEMORY_OF_BOTH},
    {"cudaMallocAsync cuMemAllocAsync", CALL_ALLOCATE, 1, .stream = 3, .memory = MEMORY_OF_POOL,
     .is_async = true},
    {"cudaFree cudaFreeHost cudaFreeArray cuMemFree_v2 cuMemFreeHost", CALL_FREE, 1},
    {"cudaFreeAsync cuMemFreeAsync", CALL_FREE, 1, .stream = 2, .is_async = true},
    {"cudaHostRegister cudaHostUnregister cuMemHostRegister_v2 cuMemHostUnregister", CALL_PLAIN,
     .effects = EFFECT_SETTING},
    {"cudaHostGetDevicePointer cudaGetSymbolAddress cuMemHostGetDevicePointer_v2", CALL_ALIAS, 1, 2},
    {"cudaCreateTextureObject", CALL_TEXTURE, 1, 2},

    {"cudaStreamCreate", CALL_STREAM_CREATE, 1},
    {"cudaStreamCreateWith* cuStreamCreate cuStreamCreateWithPriority", CALL_STREAM_CREATE, 1, .flags = 2},
    {"cudaEventCreate cudaEventCreateWithFlags cuEventCreate", CALL_EVENT_CREATE, 1},
    {"cudaEventRecord cuEventRecord", CALL_EVENT_RECORD, .stream = 2, .event = 1},
    {"cudaStreamWaitEvent cuStreamWaitEvent", CALL_EVENT_FOLLOW, .stream = 1, .event = 2},
    {"cudaEventDestroy cudaStreamDestroy cuEventDestroy_v2 cuStreamDestroy_v2", CALL_PLAIN,
     .effects = EFFECT_DESTROY},
    {"cudaEventQuery cudaStreamQuery cudaEventElapsedTime* cuEventQuery cuStreamQuery cuEventElapsedTime* "
     "cudaMemGetInfo cuMemGetInfo_v2",
     CALL_PLAIN, .effects = EFFECT_GPU_QUERY},

    {"cudaLaunchKernel cudaLaunchCooperativeKernel", CALL_LAUNCH, 1, 4, .stream = 6},
    {"cudaLaunchHostFunc cuLaunchHostFunc cudaStreamAddCallback cuStreamAddCallback", CALL_HOST_FUNCTION, 2,
     3, .stream = 1},
    {"cudaGraphLaunch cuGraphLaunch", CALL_ANY_WORK, .stream = 2},
    {"cuLaunchKernel cuLaunchCooperativeKernel", CALL_ANY_WORK, .stream = 9},

    {"cudaSetDevice cudaDeviceReset cudaThreadExit cuCtxSetCurrent cuCtxPushCurrent_v2 cuCtxPopCurrent_v2 "
     "cuCtxCreate* cuCtxDestroy_v2 cuDevicePrimaryCtxRe[lst]*",
     CALL_PLAIN, .effects = EFFECT_DEVICE_CHANGE},
    {"cudaGetError* cuGetError* cudaGetDevice* cudaDeviceGetAttribute cudaDeviceGetStreamPriorityRange "
     "cudaDriverGetVersion cudaRuntimeGetVersion cudaOccupancy* cudaFuncGetAttributes "
     "cudaCreateChannelDesc* cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetAttribute",
     CALL_PLAIN},
    {"cudaFuncSet* cudaSetDeviceFlags cudaDeviceSetCacheConfig cuInit nvtxRange* nvtxMark* nvtxName*",
     CALL_PLAIN, .effects = EFFECT_SETTING},

    {"*Callback* *Logger* *Logging* cublasXt* cufftXt* cusolverMg* cublas[GS]et[VM]*Async* "
     "cudnn*Dropout*Descriptor",
     CALL_UNKNOWN},
    {"cu*GetErrorString cu*GetErrorName cublasGetStatus[NS]* cu*GetVersion*", CALL_PLAIN},
    {"cublasSetStream* cufftSetStream curandSetStream cusparseSetStream cusolver??SetStream cudnnSetStream",
     CALL_LIBRARY_STREAM, .stream = 2},
    {"cublasSetKernelStream", CALL_LIBRARY_STREAM, .stream = 1},
    {"cublas[GS]etVector* cublas[GS]etMatrix*", CALL_LIBRARY_WORK},
    {"cu*GetStream* cublasLt* cudnnBackend* cusparse*Get*", CALL_UNKNOWN},
    {"cublasCreate* cublasDestroy* cublas[GS]etPointerMode* cublas[GS]etMathMode cublas[GS]etAtomicsMode "
     "cublasSetWorkspace* cublasGetProperty",
     CALL_LIBRARY_SETUP},
    {"cufftPlan* cufftMakePlan* cufftCreate cufftDestroy cufftSetAutoAllocation cufftSetWorkArea",
     CALL_LIBRARY_SETUP},
    {"curandCreateGenerator* curandDestroyGenerator curandSetPseudoRandomGeneratorSeed curandSetGeneratorO* "
     "curandSetQuasi*",
     CALL_LIBRARY_SETUP},
    {"cusparseCreate cusparseCreateMatDescr cusparseCreateC[os]* cusparseCreateDn* cusparseCreateSpVec "
     "cusparseDestroy* cusparseSetMat* cusparseSetPointerMode cusparse*SetValues cusparse*SetPointers "
     "cusparse*SetStridedBatch cusparseSpMatSetAttribute cusolver??Create* cusolver??Destroy*",
     CALL_LIBRARY_SETUP},
    {"cudnnCreate cudnnCreate*Descriptor cudnnDestroy* cudnn[GS]et*Descriptor* cudnnSetConvolutionMathType "
     "cudnnSetConvolutionGroupCount cudnnGet*Size cudnnGet*OutputDim cudnnGetConvolution*Algorithm*",
     CALL_LIBRARY_SETUP},
    {"*Set[A-Z]* *Get[A-Z]* *Create* *Destroy* cublasInit cublasShutdown cublasAlloc cublasFree",
     CALL_UNKNOWN},
    {"cublas[A-Z]* cufftExec* curandGenerate* cusparse[A-Z]* cusolver[DS][np]* cudnn[A-Z]*",
     CALL_LIBRARY_WORK},
    {0},
};
