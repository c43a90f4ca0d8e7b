// The C library, POSIX, and what the compiler has built in for the host and for kernels.
#include "advisor/tree/library_rows.h"

enum {
    WRITES_FILE = EFFECT_OUTPUT | EFFECT_SIGNAL,
    READS_FILE = EFFECT_LIBRARY_STATE | EFFECT_SIGNAL,
};

const struct library_call c_rows[] = {
    {"malloc calloc aligned_alloc valloc memalign strdup strndup", CALL_HEAP_ALLOCATE},
    {"posix_memalign", CALL_HEAP_ALLOCATE, 1},
    {"realloc", CALL_HEAP_ALLOCATE, .source = 1},
    {"getline getdelim", CALL_HEAP_ALLOCATE, 1, .effects = READS_FILE},
    {"free", CALL_HEAP_FREE, 1},
    {"exit _exit _Exit abort quick_exit __assert_fail __assertfail __assert_rtn terminate __trap __brkpt "
     "__builtin_trap __builtin_unreachable",
     CALL_EXIT},
    {"atexit", CALL_AT_EXIT},
    {"fork vfork _Fork daemon clone", CALL_UNKNOWN,
     .effects = EFFECT_HIDDEN}, // the child has all data, and no GPU

    {"memcpy memmove __builtin_memcpy __builtin_memmove", CALL_MOVE_BYTES, 1, 2, .size = 3},
    {"fwrite", CALL_MOVE_BYTES, .source = 1, .effects = WRITES_FILE},
    {"write pwrite", CALL_MOVE_BYTES, .source = 2, .effects = WRITES_FILE},
    {"fread", CALL_MOVE_BYTES, 1, .effects = READS_FILE},
    {"read pread", CALL_MOVE_BYTES, 2, .effects = READS_FILE},
    {"printf fprintf dprintf vprintf vfprintf puts fputs putchar putc fputc fflush perror fclose close",
     CALL_PLAIN, .effects = WRITES_FILE},
    {"fopen freopen fdopen open mkdir rmdir chdir remove rename unlink fsync ftruncate", CALL_PLAIN,
     .effects = READS_FILE | WRITES_FILE},
    {"pipe fgets fgetc getc getchar ungetc feof ferror fseek ftell rewind lseek stat fstat access "
     "select poll readdir closedir opendir getcwd fseeko ftello clearerr sleep usleep nanosleep sched_yield "
     "pthread_mutex_* pthread_cond_*",
     CALL_PLAIN, .effects = READS_FILE},
    {"scanf fscanf __isoc99_*scanf", CALL_SCAN, .effects = READS_FILE},
    {"sscanf", CALL_SCAN},
    {"rand srand random srandom [dlm]rand48 srand48 __errno_location getenv omp_[gs]et_*threads "
     "localtime gmtime ctime asctime strerror basename mktime strtok",
     CALL_PLAIN, .effects = EFFECT_LIBRARY_STATE},
    {"memset __builtin_memset bzero memcmp memchr strlen strnlen strcmp strncmp strcasecmp strncasecmp "
     "strcpy "
     "strncpy strcat strncat strchr strrchr strstr strspn strcspn strpbrk sprintf snprintf vsprintf "
     "vsnprintf ato[fil] atoll strto[dfl] strtol[dl] strtoul strtoull abs labs llabs div getpid "
     "isatty "
     "fileno is[a-x]???? isxdigit tolower toupper __ctype_* rand_r difftime "
     "uname gethostname sysconf getpagesize localtime_r gmtime_r make_cuda* strftime omp_get_thread* "
     "omp_get_num_procs "
     "__builtin_va_end min max sqrtf expf logf sinf cosf fabsf fminf fmaxf powf",
     CALL_PLAIN},
    {"__builtin_va_start", CALL_VARIABLE_ARGUMENTS},
    {"qsort bsearch", CALL_ALGORITHM},

    {"clock_gettime gettimeofday time timespec_get clock", CALL_PLAIN, .effects = EFFECT_CLOCK},
    {"times getrusage omp_get_wtime *rdtsc* *rdpmc __builtin_readcyclecounter", CALL_PLAIN,
     .effects = EFFECT_CLOCK | EFFECT_UNRECORDED},

    {"atomic[A-Z]* __sync_*", CALL_ATOMIC},
    // These loads pass the cache, so a kernel can poll with them.
    {"__ldcv __ldcg", CALL_PLAIN, .effects = EFFECT_SIGNAL},
    {"__builtin_expect __builtin_assume_aligned", CALL_IDENTITY},
    {"surf* __st[cw][bgst] cudaTriggerProgrammatic*", CALL_UNKNOWN},
    {"__syncthreads* __syncwarp __nvvm_read_ptx_sreg_* clock64 __builtin_assume __builtin_constant_p "
     "__builtin_prefetch __builtin_cl[zr]* __builtin_ctz* __builtin_ffs* __builtin_popcount* "
     "__builtin_bswap* "
     "__builtin_*_overflow __builtin_is* __builtin_inf* __builtin_nan* __builtin_huge_val* __builtin_fabs* "
     "__builtin_sqrt* __builtin_signbit* __builtin_fpclassify __builtin_strlen __builtin_ia32_ps[hlr]* "
     "__builtin_ia32_vec_*",
     CALL_PLAIN},
    {0},
};

const char arithmetic_headers[] =
    "mathcalls*.h cmath std_abs.h __clang_cuda_* math_functions.h* device_functions.h* "
    "device_double_functions.h* vector_functions.h* sm_??_intrinsics.h* sm_??_rt.h* "
    "texture_indirect_functions.h cuda_fp16.h* cuda_bf16.h* cuComplex.h curand_kernel.h curand_uniform.h "
    "curand_normal.h nvcc_builtins.h byteswap.h [xeptsn]mmintrin.h avx*intrin.h fmaintrin.h";
