// What the calibration program measures, and a recording's `cost` table holds. All are in picoseconds.
#pragma once

#define COST_PINNED_UPLOAD_BYTE "pinned_upload_byte"
#define COST_PINNED_DOWNLOAD_BYTE "pinned_download_byte"
#define COST_PIN_CALLS "pin_calls" // to allocate and free the smallest pinned buffer
#define COST_PIN_BYTE "pin_byte"
#define COST_COPY_CALL "copy_call"       // the host's time for an asynchronous copy from pinned memory
#define COST_COPY_TRIP "copy_trip"       // the host's time for a blocking one of a few bytes
#define COST_COMPARE_BYTE "compare_byte" // for memcmp on the host
#define COST_GRAPH_NODE "graph_node"     // for each short kernel in a graph, until the graph is done
#define COST_POOL_CALLS "pool_calls"     // to allocate from a pool that holds memory, and free again
#define COST_POOL_START "pool_start"     // a process's first use of a pool
#define COST_POOL_GROWTH "pool_growth"   // the same from an empty pool, which then gives its memory back
#define COST_MANAGED_BYTE "managed_byte" // for a kernel to fault managed memory in

// What CUPTI's tracing adds.
#define COST_TRACED_LAUNCH "traced_launch"
#define COST_TRACED_WAIT_TRIP "traced_wait_trip" // to a launch and the wait for it
#define COST_TRACED_COPY "traced_copy"
#define COST_TRACED_MEMSET "traced_memset"
#define COST_TRACED_ALLOCATION "traced_allocation" // to an allocation of device memory and its free

// To get into the handler of a guard's fault, and back.
#define COST_GUARD_FAULT "guard_fault"
