#include "tests/support/plugins.h"

#include "tests/support/installed.h"

void build_plugin(Workspace *workspace, const char *library, const char *flags)
{
    run_script(workspace, 0,
               arena_format(workspace->arena,
                            "gcc -shared -fPIC -I\"$repository/include\" %s "
                            "\"$repository/tests/end_to_end/inputs/plugin.c\" -o %s",
                            flags, library));
}
