#include "store/reloaded.h"

#include "store/btree_format.h"
#include "store/tables.h"

bool header_is_unmarked(const unsigned char *header)
{
    return read_big_endian(header + APPLICATION_ID_OFFSET, 4) == 0 &&
           read_big_endian(header + USER_VERSION_OFFSET, 4) == 0;
}

// The first column of the first row, or 0.
static int64_t ask(sqlite3 *database, const char *sql, const char *parameter)
{
    sqlite3_stmt *query = NULL;
    int64_t answer = 0;
    if (sqlite3_prepare_v2(database, sql, -1, &query, NULL) != SQLITE_OK)
        return 0;
    if (parameter)
        sqlite3_bind_text(query, 1, parameter, -1, SQLITE_STATIC);
    if (sqlite3_step(query) == SQLITE_ROW)
        answer = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return answer;
}

static bool has_table(sqlite3 *database, const char *name)
{
    return ask(database, "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", name) != 0;
}

uint32_t format_version_of_tables(sqlite3 *database)
{
    uint32_t version = 0;
    for (const struct table *table = tables; table < tables + table_count; table++) {
        if (has_table(database, table->name))
            version = GREATER(version, table->first_version);
        else if (table->first_version == FIRST_FORMAT_VERSION)
            return 0;
    }
    if (!has_table(database, "row_count"))
        return 0;
    bool lists_more = ask(database, "SELECT count(*) FROM row_count", NULL) > (int64_t)table_count;
    return lists_more ? RECORDING_FORMAT_VERSION + 1 : version;
}
