// Fills a table of integers by writing its pages. The database must be closed, have pages of PAGE_BYTES, and
// have no index on the table, which is empty.
#pragma once

#include "store/tables.h"

// It works out the rows' checksum on the way. False, with errno set, if the file cannot be written.
bool btree_write(int file, uint32_t root_page, const struct table *table, struct rows rows,
                 uint64_t *checksum, struct row_progress *progress);
