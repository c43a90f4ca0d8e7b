// Finds and loads CUPTI, for the collector and for the calibration program.
#pragma once

#define CUPTI_PATH_VARIABLE "CUADVISE_CUPTI"

// Takes and returns handles of dlopen. NULL if no CUPTI suits this driver.
void *cupti_library_open(void *driver);
