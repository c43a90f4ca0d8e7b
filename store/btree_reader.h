// Reads a table of integers straight from its pages. The file may hold anything.
#pragma once

#include "store/tables.h"

// Fills the rows, which are empty, up to their capacity. Each column's values must not be above its item in
// `highest`, and all must have this checksum. False for all that is not just as btree_write leaves it,
// damaged or not: SQLite is to judge that.
bool btree_read(int file, uint32_t root_page, const struct table *table, const uint64_t *highest,
                uint64_t checksum, struct rows *rows, struct row_progress *progress);
