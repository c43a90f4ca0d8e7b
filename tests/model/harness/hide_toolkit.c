// Preloaded, it makes cuadvise act as on a machine without a CUDA Toolkit, where a parse takes a tenth of the
// time.
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

int stat(const char *restrict path, struct stat *restrict status)
{
    if (fnmatch("*/include/cuda_runtime.h", path, 0) != 0)
        return fstatat(AT_FDCWD, path, status, 0);
    errno = ENOENT;
    return -1;
}
