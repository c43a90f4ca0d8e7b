// Knows a recording that was written out as SQL and read in again, as with sqlite3's `.dump`. That keeps the
// tables, and loses the application ID and the format's version, which are in the file's header.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <sqlite3.h>

// Whether a database's header has neither.
bool header_is_unmarked(const unsigned char *header);

// The format that has these tables, or 0 if they are not a recording's. For a recording that lists a table
// which no known format has, it is the one after the newest.
uint32_t format_version_of_tables(sqlite3 *database);
