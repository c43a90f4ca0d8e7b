// What to tell the user when a file whose place -o chooses cannot be written.
#pragma once

// The next step, for an errno.
const char *write_failure_advice(int cause);
