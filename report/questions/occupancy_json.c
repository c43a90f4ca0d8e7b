#include "report/common/json_values.h"
#include "report/questions/question_reports.h"

static const char *const resource_keys[RESOURCE_COUNT] = {"threads", "registers", "shared_memory", "blocks"};
static const char *const state_keys[GPU_STATE_COUNT] = {"gpu_full", "stream_order", "host"};

static json_t *json_times(const char *const *keys, const int64_t *times_ns, int count)
{
    json_t *object = json_object();
    for (int i = 0; i < count; i++)
        json_object_set_new(object, keys[i], json_integer(times_ns[i]));
    return object;
}

static json_t *json_kernel(struct analysis *analysis, const struct kernel_total *kernel)
{
    const struct work *work = kernel->example;
    const struct footprint *footprint = &kernel->footprint;
    json_t *object =
        json_pack("{so so sI sI}", "name", json_text(analysis->recording->names.items[work->name]), "site",
                  json_site(analysis->recording, work->event), "launches", (json_int_t)kernel->launches,
                  "time_ns", (json_int_t)kernel->time_ns);
    json_object_update_new(object, json_pack("{sf si si sI}", "blocks", kernel->blocks, "block_threads",
                                             work->block_threads, "registers", work->registers,
                                             "shared_bytes", (json_int_t)work->shared_bytes));
    json_object_update_new(object,
                           json_pack("{sI ss sf sf sf}", "blocks_per_multiprocessor",
                                     (json_int_t)footprint->blocks_per_multiprocessor, "limited_by",
                                     resource_keys[footprint->limit], "occupancy", footprint->occupancy,
                                     "waves", footprint->waves, "share", footprint->share));
    json_object_set_new(object, "kept_waiting_ns",
                        json_times(resource_keys, kernel->kept_waiting_ns, RESOURCE_COUNT));
    json_object_set_new(object, "ncu_command", json_text(nsight_compute_command(analysis, kernel)));
    return object;
}

void report_occupancy_json(FILE *out, struct analysis *analysis, const struct concurrency *concurrency)
{
    json_t *kernels = json_array();
    array_each (kernel, &concurrency->kernels)
        json_array_append_new(kernels, json_kernel(analysis, kernel));
    json_t *report =
        json_pack("{si sI sI sI sI}", "version", JSON_REPORT_VERSION, "streams",
                  (json_int_t)concurrency->streams, "span_ns", (json_int_t)concurrency->span_ns, "busy_ns",
                  (json_int_t)concurrency->busy_ns, "parallel_ns", (json_int_t)concurrency->parallel_ns);
    json_object_set_new(report, "limit",
                        json_text(concurrency->launches > 0 ? state_keys[concurrency->limit] : NULL));
    json_object_set_new(report, "state_ns", json_times(state_keys, concurrency->state_ns, GPU_STATE_COUNT));
    json_object_set_new(report, "kept_waiting_ns",
                        json_times(resource_keys, concurrency->kept_waiting_ns, RESOURCE_COUNT));
    json_object_set_new(report, "stream_gain_ns", json_integer(concurrency->stream_gain_ns));
    json_object_set_new(report, "kernels", kernels);
    json_print(out, report);
}
