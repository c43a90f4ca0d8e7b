// Finds and loads CUPTI.
#pragma once

#define CUPTI_PATH_VARIABLE "CUADVISE_CUPTI"

// Takes and returns handles of dlopen. NULL if no CUPTI suits this driver.
void *cupti_library_open(void *driver);

// The one that is in the process already, or NULL.
void *cupti_library_loaded(void);

// The newest CUDA that the driver supports, as 13000 for 13.0.
int cupti_library_driver_version(void *driver);
