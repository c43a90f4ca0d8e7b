// The collector's own thread. It fetches CUPTI's records ten times a second, so that a program which is
// killed loses few, and detaches from CUPTI once the window is over.
#pragma once

void housekeeper_start(void);

// Has it fetch all records now, and waits a short while for that. A signal handler may call this.
void housekeeper_flush_now(void);

// Once this returns, the thread makes no more calls.
void housekeeper_stop(void);

// Ends the recording, and leaves CUPTI to another user in the program.
void housekeeper_give_way(const char *function);
