unsigned *grow(unsigned *buffer)
{
    cudaFree(buffer);
    cudaMalloc(&buffer, 32);
    return buffer;
}
