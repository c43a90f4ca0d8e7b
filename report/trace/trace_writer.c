#include "report/trace/trace_writer.h"

#include <inttypes.h>

#include "report/common/json_values.h"

enum {
    NS_IN_A_MICROSECOND = 1000
};

const char *trace_quote(struct arena *arena, const char *text)
{
    json_t *value = json_text(text);
    struct text json = {0};
    json_append(&json, value, JSON_ENCODE_ANY);
    const char *quoted = arena_string(arena, text_string(&json));
    text_free(&json);
    json_decref(value);
    return quoted;
}

void trace_write_start(struct trace_writer *writer)
{
    fputs("{\"traceEvents\":[", writer->out);
}

void trace_write_end(struct trace_writer *writer)
{
    fputs("\n]}\n", writer->out);
}

static void start_record(struct trace_writer *writer, char phase, struct trace_track track)
{
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", writer->has_records ? "," : "", phase,
            track.pid, track.tid);
    writer->has_records = true;
}

void trace_name_process(struct trace_writer *writer, uint32_t pid, const char *quoted)
{
    start_record(writer, 'M', (struct trace_track){pid, pid});
    fprintf(writer->out, ",\"name\":\"process_name\",\"args\":{\"name\":%s}}", quoted);
}

void trace_name_track(struct trace_writer *writer, struct trace_track track, const char *quoted)
{
    start_record(writer, 'M', track);
    fprintf(writer->out, ",\"name\":\"thread_name\",\"args\":{\"name\":%s}}", quoted);
}

static void write_microseconds(FILE *out, const char *key, uint64_t time_ns)
{
    fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, time_ns / NS_IN_A_MICROSECOND,
            time_ns % NS_IN_A_MICROSECOND);
}

// A flow that is part of its slice binds to that one. A record of its own would bind to whichever slice is
// innermost at its time.
void trace_open_slice(struct trace_writer *writer, const struct trace_slice *slice)
{
    start_record(writer, 'X', slice->track);
    write_microseconds(writer->out, "ts", slice->start_ns);
    write_microseconds(writer->out, "dur", slice->duration_ns);
    if (slice->flow != 0)
        fprintf(writer->out, ",\"bind_id\":%" PRIu64 ",\"%s\":true", slice->flow,
                slice->starts_flow ? "flow_out" : "flow_in");
    fprintf(writer->out, ",\"cat\":\"%s\",\"name\":%s,\"args\":{", slice->category, slice->quoted_name);
    writer->has_arguments = false;
}

void trace_close_slice(struct trace_writer *writer)
{
    fputs("}}", writer->out);
}

static const char *argument_separator(struct trace_writer *writer)
{
    const char *separator = writer->has_arguments ? "," : "";
    writer->has_arguments = true;
    return separator;
}

void trace_add_number(struct trace_writer *writer, const char *key, int64_t value)
{
    fprintf(writer->out, "%s\"%s\":%" PRId64, argument_separator(writer), key, value);
}

void trace_add_text(struct trace_writer *writer, const char *key, const char *quoted)
{
    fprintf(writer->out, "%s\"%s\":%s", argument_separator(writer), key, quoted);
}
