#include "autotune/record/version.h"

#include <whet/whet.h>

const char *whet_library_version(void)
{
    return WHET_VERSION;
}
