// Counts the threads that are making calls which the program did not ask for. Another thread knows nothing of
// them, and may begin a capture that they would spoil. It waits for them first. They never wait for it.
#pragma once

// They nest. Check for a pause after the beginning, since a capture may have come before it.
void own_calls_begin(void);
void own_calls_end(void);

void own_calls_await(void);
