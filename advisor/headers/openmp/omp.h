// The commonest part of OpenMP's library. Clang's own header is a separate package, and GCC's folder has
// others that Clang cannot read.
#pragma once
#pragma clang system_header

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *state;
} omp_lock_t;

void omp_set_num_threads(int);
void omp_set_dynamic(int);
void omp_set_nested(int);
void omp_set_max_active_levels(int);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_get_thread_num(void);
int omp_get_num_procs(void);
int omp_in_parallel(void);
double omp_get_wtime(void);
double omp_get_wtick(void);
void omp_init_lock(omp_lock_t *);
void omp_destroy_lock(omp_lock_t *);
void omp_set_lock(omp_lock_t *);
void omp_unset_lock(omp_lock_t *);
int omp_test_lock(omp_lock_t *);

#ifdef __cplusplus
}
#endif
