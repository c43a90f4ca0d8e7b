// Turns on in CUPTI what the collector does, and throws the records away. What calls cost more from then on
// is the part of recording that the collector cannot time itself.
#pragma once

#include <stdbool.h>

// The driver has to be loaded. False if CUPTI is missing or does not start.
bool calibrate_tracing_start(void);
