#include "store/tables.h"

#include <stddef.h>
#include <string.h>

#include <sqlite3.h>

#include "launchers.h"
#include "store/btree_format.h"
#include "store/limits.h"
#include "support/map.h"

#define FIELD(type, field) .name = #field, .offset = offsetof(struct type, field)
#define SIZED(type, field) FIELD(type, field), .bytes = sizeof(((struct type *)0)->field)
#define TEXT(type, field, longest)                 \
    {                                              \
        FIELD(type, field), .limit = (longest) + 1 \
    }
#define NUMBER(type, field) \
    {                       \
        SIZED(type, field)  \
    }
#define BELOW(type, field, bound)            \
    {                                        \
        SIZED(type, field), .limit = (bound) \
    }
#define REFERS(type, field, array)                                       \
    {                                                                    \
        SIZED(type, field), .rows_of = offsetof(struct recording, array) \
    }

static const struct column string_columns[] = {{.name = "text", .limit = LONGEST_NAME_BYTES + 1}};

static const struct column run_columns[] = {
    TEXT(run, command, LONGEST_COMMAND_BYTES),
    TEXT(run, folder, LONGEST_PATH_BYTES),
    TEXT(run, host, LONGEST_NAME_BYTES),
    NUMBER(run, unix_time),
    NUMBER(run, exit_status),
};

static const struct column process_columns[] = {
    TEXT(process, executable, LONGEST_PATH_BYTES),
    NUMBER(process, pid),
    NUMBER(process, flags),
    BELOW(process, lost_records, SIZE_LIMIT_BYTES),
};

static const struct column rank_columns[] = {
    REFERS(rank, process, processes),
    BELOW(rank, number, MOST_RANKS),
    BELOW(rank, job_size, MOST_RANKS + 1),
};

static const struct column thread_columns[] = {
    REFERS(thread, process, processes),
    NUMBER(thread, tid),
};

static const struct column device_columns[] = {
    TEXT(device, name, LONGEST_NAME_BYTES),
    NUMBER(device, ordinal),
    NUMBER(device, multiprocessors),
    NUMBER(device, threads_per_multiprocessor),
    NUMBER(device, blocks_per_multiprocessor),
    NUMBER(device, registers_per_multiprocessor),
    NUMBER(device, shared_bytes_per_multiprocessor),
    NUMBER(device, reserved_shared_bytes),
    NUMBER(device, compute_capability),
    NUMBER(device, copy_engines),
};

static const struct column cost_columns[] = {
    TEXT(cost, name, LONGEST_NAME_BYTES),
    BELOW(cost, picoseconds, COST_LIMIT_PICOSECONDS),
};

static const struct column file_columns[] = {
    TEXT(source_file, path, LONGEST_PATH_BYTES),
    TEXT(source_file, hash, LONGEST_NAME_BYTES),
    NUMBER(source_file, flags),
};

static const struct column line_run_columns[] = {
    REFERS(line_run, file, files),
    NUMBER(line_run, first_line),
    NUMBER(line_run, last_line),
};

static const struct column frame_columns[] = {
    REFERS(frame, function, names), REFERS(frame, module, names), NUMBER(frame, offset),
    REFERS(frame, file, files),     NUMBER(frame, line),          REFERS(frame, source, names),
    NUMBER(frame, flags),
};

static const struct column stack_frame_columns[] = {
    NUMBER(stack_frame, stack),
    REFERS(stack_frame, frame, frames),
};

static const struct column stream_columns[] = {
    NUMBER(stream, context),
    BELOW(stream, kind, STREAM_KIND_COUNT),
};

static const struct column allocation_columns[] = {
    BELOW(allocation, address, 4 * SIZE_LIMIT_BYTES),
    BELOW(allocation, bytes, SIZE_LIMIT_BYTES),
    BELOW(allocation, kind, MEMORY_KIND_COUNT),
    NUMBER(allocation, flags),
};

static const struct column event_columns[] = {
    BELOW(event, operation, OP_COUNT),
    NUMBER(event, flags),
    BELOW(event, start_ns, TIME_LIMIT_NS),
    BELOW(event, duration_ns, TIME_LIMIT_NS),
    NUMBER(event, overhead_ns),
    REFERS(event, thread, threads),
    NUMBER(event, stack),
    REFERS(event, name, names),
    REFERS(event, driver_name, names),
    NUMBER(event, context),
    REFERS(event, stream, streams),
    NUMBER(event, object),
    NUMBER(event, other),
};

static const struct column touch_columns[] = {
    REFERS(touch, event, events),
    REFERS(touch, allocation, allocations),
    BELOW(touch, offset, 4 * SIZE_LIMIT_BYTES),
    BELOW(touch, bytes, 4 * SIZE_LIMIT_BYTES),
    NUMBER(touch, row_bytes),
    NUMBER(touch, flags),
};

static const struct column tie_columns[] = {
    REFERS(tie, event, events),
    BELOW(tie, key, TIE_KEY_LIMIT),
    BELOW(tie, roles, TIE_ROLE_LIMIT),
};

static const struct column work_columns[] = {
    REFERS(work, event, events),
    BELOW(work, kind, WORK_KIND_COUNT),
    BELOW(work, start_ns, TIME_LIMIT_NS),
    BELOW(work, duration_ns, TIME_LIMIT_NS),
    BELOW(work, size, SIZE_LIMIT_BYTES),
    REFERS(work, name, names),
    NUMBER(work, device),
    NUMBER(work, block_threads),
    NUMBER(work, registers),
    NUMBER(work, shared_bytes),
};

static const struct column kernel_columns[] = {
    REFERS(kernel, name, names),
    REFERS(kernel, symbol, names),
    NUMBER(kernel, matrix_instructions),
    BELOW(kernel, state, CODE_STATE_COUNT),
};

static const struct column span_columns[] = {
    BELOW(span, kind, SPAN_KIND_COUNT),
    BELOW(span, start_ns, TIME_LIMIT_NS),
    BELOW(span, duration_ns, TIME_LIMIT_NS),
    REFERS(span, thread, threads),
    REFERS(span, name, names),
    NUMBER(span, stack),
};

// A wider table would have to go through SQL, which takes 10 to 20 times as long.
#define COLUMN_COUNT(columns)                                                            \
    (COUNT_OF(columns) + 0 * sizeof(struct {                                             \
                             _Static_assert(COUNT_OF(columns) <= MOST_COLUMNS,           \
                                            #columns " is too wide for btree_writer.c"); \
                             char unused;                                                \
                         }))

#define ANY_TABLE(name, array, columns, most_rows, first_version)                                       \
    {                                                                                                   \
        name, offsetof(struct recording, array), sizeof *((struct recording *)0)->array.items, columns, \
            COLUMN_COUNT(columns), most_rows, first_version                                             \
    }
#define SHORT_TABLE(name, array, columns, most_rows) \
    ANY_TABLE(name, array, columns, most_rows, FIRST_FORMAT_VERSION)
#define TABLE_SINCE(version, name, array, columns) ANY_TABLE(name, array, columns, MOST_ROWS, version)
#define TABLE(name, array, columns) TABLE_SINCE(FIRST_FORMAT_VERSION, name, array, columns)

const struct table tables[] = {
    TABLE("run", runs, run_columns),
    SHORT_TABLE("message", messages, string_columns, MOST_MESSAGES),
    TABLE("name", names, string_columns),
    TABLE("process", processes, process_columns),
    TABLE("thread", threads, thread_columns),
    SHORT_TABLE("device", devices, device_columns, MOST_DEVICES),
    SHORT_TABLE("cost", costs, cost_columns, MOST_COSTS),
    TABLE_SINCE(3, "rank", ranks, rank_columns),
    TABLE("file", files, file_columns),
    TABLE_SINCE(2, "line_run", line_runs, line_run_columns),
    TABLE("frame", frames, frame_columns),
    TABLE("stack_frame", stack_frames, stack_frame_columns),
    TABLE("stream", streams, stream_columns),
    TABLE("allocation", allocations, allocation_columns),
    TABLE("event", events, event_columns),
    TABLE("touch", touches, touch_columns),
    TABLE_SINCE(3, "tie", ties, tie_columns),
    TABLE("work", works, work_columns),
    TABLE("kernel", kernels, kernel_columns),
    TABLE("span", spans, span_columns),
};

const size_t table_count = COUNT_OF(tables);

void rows_set(struct recording *recording, size_t array_offset, struct rows rows)
{
    memcpy((char *)recording + array_offset, &rows, sizeof rows);
}

bool table_is_all_integers(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].bytes == 0)
            return false;
    }
    return true;
}

uint32_t table_root_page(const struct table *table, sqlite3 *database)
{
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(database, "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?", -1,
                       &query, NULL);
    bool found = query && sqlite3_bind_text(query, 1, table->name, -1, SQLITE_STATIC) == SQLITE_OK &&
                 sqlite3_step(query) == SQLITE_ROW;
    uint32_t page = found ? (uint32_t)sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return page;
}

uint64_t table_checksum(const struct table *table, struct rows rows)
{
    uint64_t checksum = rows.count;
    for (size_t i = 0; i < rows.count; i++) {
        const char *row = rows.items + i * table->row_bytes;
        for (const struct column *column = table->columns; column < table->columns + table->column_count;
             column++)
            checksum = checksum_add(checksum, column->bytes == 0 ? hash_string(column_text(column, row))
                                                                 : column_get(column, row));
    }
    return checksum;
}

void table_list_columns(const struct table *table, struct text *sql)
{
    text_append(sql, "id");
    for (size_t i = 0; i < table->column_count; i++)
        text_format(sql, ", %s", table->columns[i].name);
}
