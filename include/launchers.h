// How the launchers of MPI jobs, and torchrun, tell a process its rank.
#pragma once

#include <stdint.h>
#include <stdlib.h>

enum {
    MOST_RANKS = 1 << 20
};

struct launched_rank {
    uint32_t number;
    uint32_t job_size; // 0 unless this process is one of several ranks
};

static inline struct launched_rank rank_from_launcher(void)
{
    static const struct {
        const char *rank;
        const char *size;
        const char *mark; // or NULL: a variable that tells this launcher, where the names could be anybody's
    } launchers[] = {
        {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *rank = getenv(launchers[i].rank);
        const char *size = getenv(launchers[i].size);
        if (!rank || !size || (launchers[i].mark && !getenv(launchers[i].mark)))
            continue;
        unsigned long number = strtoul(rank, NULL, 10);
        unsigned long job_size = strtoul(size, NULL, 10);
        if (job_size > 1 && job_size <= MOST_RANKS && number < job_size)
            return (struct launched_rank){(uint32_t)number, (uint32_t)job_size};
        break;
    }
    return (struct launched_rank){0};
}
