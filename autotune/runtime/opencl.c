#include "autotune/runtime/opencl.h"

#include <dlfcn.h>
#include <string.h>

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

bool opencl_load(OpenCL *cl)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return false;
    bool found = true;
#define FIND(name) found &= find(library, "cl" #name, (void *)&cl->name);
    OPENCL_FUNCTIONS(FIND)
    dlclose(library);
    return found;
}

/* NVIDIA's clWaitForEvents succeeds for a user event that has failed. */
cl_int opencl_wait(const OpenCL *cl, cl_event event)
{
    cl_int ending = CL_COMPLETE, status = cl->WaitForEvents(1, &event);
    cl->GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof ending, &ending, NULL);
    return ending < 0 ? ending : status;
}
