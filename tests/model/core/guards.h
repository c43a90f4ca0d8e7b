// A device reaches host memory whatever rights the host has left itself, and the collector relies on that.
// The library replaces mprotect to know the pages that are closed, and opens them while work runs.
#pragma once

void guards_open(void);
void guards_restore(void);
