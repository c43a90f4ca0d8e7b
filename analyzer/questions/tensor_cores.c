#include "analyzer/questions/tensor_cores.h"

#include <string.h>

#include "analyzer/model/places.h"
#include "support/text.h"

const struct matrix_instruction_name matrix_instruction_names[] = {
    {MATRIX_HMMA_FP16, "HMMA", "FP16"},
    {MATRIX_HMMA_BF16, "HMMA", "BF16"},
    {MATRIX_HMMA_TF32, "HMMA", "TF32"},
    {MATRIX_DMMA, "DMMA", "FP64"},
    {MATRIX_IMMA, "IMMA", "INT8/INT4"},
    {MATRIX_BMMA, "BMMA", "INT1"},
    {MATRIX_QMMA, "QMMA", "FP8/FP6/FP4"},
    {MATRIX_OMMA, "OMMA", "FP4"},
    {MATRIX_HGMMA_FP16, "HGMMA", "FP16"},
    {MATRIX_HGMMA_BF16, "HGMMA", "BF16"},
    {MATRIX_HGMMA_TF32, "HGMMA", "TF32"},
    {MATRIX_IGMMA, "IGMMA", "INT8"},
    {MATRIX_BGMMA, "BGMMA", "INT1"},
    {MATRIX_QGMMA, "QGMMA", "FP8"},
    {MATRIX_UTCHMMA, "UTCHMMA", "FP16/BF16/TF32"},
    {MATRIX_UTCIMMA, "UTCIMMA", "INT8"},
    {MATRIX_UTCQMMA, "UTCQMMA", "FP8/FP6/FP4"},
    {MATRIX_UTCOMMA, "UTCOMMA", "FP4"},
    {0},
};

static enum code_answer answer_for(const struct kernel *kernel)
{
    bool is_own_code = kernel->state == CODE_READ || kernel->state == CODE_CALLS_UNKNOWN;
    if (is_own_code && kernel->matrix_instructions != 0)
        return CONTAINS_SOME;
    return kernel->state == CODE_READ ? CONTAINS_NONE : CONTAINS_UNKNOWN;
}

static struct kernel_use first_use(const struct recording *recording, const struct work *work)
{
    return (struct kernel_use){
        .name = recording->names.items[work->name],
        .symbol = "",
        .site = stack_site(recording, recording->events.items[work->event].stack),
        .answer = CONTAINS_UNKNOWN,
        .state = CODE_NOT_SEEN,
    };
}

static void take_code(struct kernel_use *use, const struct recording *recording, const struct kernel *kernel)
{
    use->symbol = recording->names.items[kernel->symbol];
    use->answer = answer_for(kernel);
    use->state = kernel->state;
    use->matrix_instructions = use->answer == CONTAINS_SOME ? kernel->matrix_instructions : 0;
}

static int longest_first(const void *left_item, const void *right_item)
{
    const struct kernel_use *left = left_item;
    const struct kernel_use *right = right_item;
    int order = COMPARE(right->total_ns, left->total_ns);
    return order != 0 ? order : strcmp(left->name, right->name);
}

void tensor_core_use_make(struct tensor_core_use *use, const struct recording *recording)
{
    *use = (struct tensor_core_use){.recording = recording};
    uint32_t *rows = allocate(recording->names.count, sizeof *rows); // by name, and counted from 1
    array_each (work, &recording->works) {
        if (work->kind != WORK_KERNEL)
            continue;
        if (rows[work->name] == 0) {
            array_push(&use->kernels, first_use(recording, work));
            rows[work->name] = (uint32_t)use->kernels.count;
        }
        struct kernel_use *kernel = &use->kernels.items[rows[work->name] - 1];
        kernel->launches++;
        kernel->total_ns += (int64_t)work->duration_ns;
    }
    array_each (kernel, &recording->kernels) {
        if (rows[kernel->name] != 0)
            take_code(&use->kernels.items[rows[kernel->name] - 1], recording, kernel);
    }
    free(rows);
    array_sort(&use->kernels, longest_first);
    array_each (kernel, &use->kernels) {
        use->total_ns += kernel->total_ns;
        use->answer_ns[kernel->answer] += kernel->total_ns;
    }
}

void tensor_core_use_free(struct tensor_core_use *use)
{
    array_free(&use->kernels);
}

bool tensor_core_use_add_launch(struct tensor_core_use *use, const char *symbol, bool is_active)
{
    array_each (kernel, &use->kernels) {
        if (symbol[0] == '\0' || !same_string(kernel->symbol, symbol))
            continue;
        if (kernel->measured_launches++ == 0)
            use->measured_ns += kernel->total_ns;
        if (is_active && kernel->active_launches++ == 0)
            use->active_ns += kernel->total_ns;
        use->is_measured = true;
        return true;
    }
    return false;
}
