// Where a package keeps the libraries that it brings. packaging/portable/bundle.py puts them there, under
// names of their own, so that a program's libraries are never taken for them, nor they for a program's.
#pragma once

// From the folder of the collector, and from the installation's prefix.
#define BUNDLE_FOLDER "bundled"
#define BUNDLE_PREFIX "lib/cuadvise/" BUNDLE_FOLDER

// From the bundle's folder.
#define BUNDLED_LIBCLANG "lib/libclang-cuadvise.so"
#define BUNDLED_LIBUNWIND "lib/libunwind-cuadvise.so"

#define BUNDLED_SYMBOL(name) "cuadvise_bundled_" name
