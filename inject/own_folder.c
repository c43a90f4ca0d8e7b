#include "inject/own_folder.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void own_folder_find(char folder[PATH_MAX])
{
    Dl_info library;
    if (dladdr((void *)own_folder_find, &library) && realpath(library.dli_fname, folder))
        *strrchr(folder, '/') = '\0';
    else
        folder[0] = '\0';
}
