#include "report/common/json_values.h"
#include "report/questions/tensor_cores_report.h"

static const char *const answers[CODE_ANSWER_COUNT] = {
    [CONTAINS_SOME] = "yes",
    [CONTAINS_NONE] = "no",
    [CONTAINS_UNKNOWN] = "unknown",
};

static const char *const reasons[CODE_STATE_COUNT] = {
    [CODE_NOT_SEEN] = "code_not_seen",
    [CODE_OTHER_GPU] = "unknown_architecture",
    [CODE_CALLS_UNKNOWN] = "calls_through_pointer",
    [CODE_AMBIGUOUS] = "shared_name",
};

static json_t *json_instructions(uint32_t instructions)
{
    json_t *list = json_array();
    for (const struct matrix_instruction_name *name = matrix_instruction_names; name->family; name++) {
        if (instructions & name->instruction)
            json_array_append_new(list, json_pack("{ss ss}", "family", name->family, "inputs", name->inputs));
    }
    return list;
}

static json_t *json_kernel(const struct recording *recording, const struct kernel_use *kernel)
{
    json_t *row = json_object();
    bool is_measured = kernel->measured_launches > 0;
    json_object_set_new(row, "name", json_text(kernel->name));
    json_object_set_new(row, "symbol", json_text(kernel->symbol[0] ? kernel->symbol : NULL));
    json_object_set_new(row, "site", kernel->site ? json_frame(recording, kernel->site) : json_null());
    json_object_set_new(row, "launches", json_integer((json_int_t)kernel->launches));
    json_object_set_new(row, "total_ns", json_integer(kernel->total_ns));
    json_object_set_new(row, "contains", json_string(answers[kernel->answer]));
    json_object_set_new(row, "instructions", json_instructions(kernel->matrix_instructions));
    json_object_set_new(row, "reason", json_text(reasons[kernel->state]));
    json_object_set_new(row, "ran", is_measured ? json_boolean(kernel->active_launches > 0) : json_null());
    json_object_set_new(row, "measured_launches", json_integer(kernel->measured_launches));
    json_object_set_new(row, "active_launches", json_integer(kernel->active_launches));
    return row;
}

void report_tensor_cores_json(FILE *out, const struct tensor_core_use *use, const char *measurement_error)
{
    json_t *kernels = json_array();
    array_each (kernel, &use->kernels)
        json_array_append_new(kernels, json_kernel(use->recording, kernel));
    json_t *report = json_object();
    json_object_set_new(report, "version", json_integer(JSON_REPORT_VERSION));
    json_object_set_new(report, "total_ns", json_integer(use->total_ns));
    json_object_set_new(report, "containing_ns", json_integer(use->answer_ns[CONTAINS_SOME]));
    json_object_set_new(report, "unknown_ns", json_integer(use->answer_ns[CONTAINS_UNKNOWN]));
    json_object_set_new(report, "ran_ns", use->is_measured ? json_integer(use->active_ns) : json_null());
    json_object_set_new(report, "measurement_error", json_text(measurement_error));
    json_object_set_new(report, "kernels", kernels);
    json_print(out, report);
}
