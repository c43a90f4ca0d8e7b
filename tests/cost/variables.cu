// The variables of the scenario `symbols`.
__constant__ unsigned fixed[4];
__constant__ unsigned passed[4];
__device__ unsigned writable[4];

__global__ void use_variables()
{
    writable[threadIdx.x] = fixed[threadIdx.x] + passed[threadIdx.x];
}
