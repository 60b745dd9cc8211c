/* The version of whet and libwhet. The Makefile reads it from here. */
#ifndef WHET_AUTOTUNE_RECORD_VERSION_H
#define WHET_AUTOTUNE_RECORD_VERSION_H

#define WHET_VERSION "0.2.0"

#endif
