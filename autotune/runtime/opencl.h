/* OpenCL's functions, found at run time so that libwhet loads where there is no such library. */
#ifndef WHET_AUTOTUNE_RUNTIME_OPENCL_H
#define WHET_AUTOTUNE_RUNTIME_OPENCL_H

#include <CL/cl.h>
#include <stdbool.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(each) \
    each(GetPlatformIDs) each(GetPlatformInfo) each(GetDeviceIDs) each(GetDeviceInfo) \
    each(CreateContext) each(GetContextInfo) each(RetainContext) each(ReleaseContext) \
    each(CreateCommandQueue) each(GetCommandQueueInfo) each(RetainCommandQueue) each(ReleaseCommandQueue) \
    each(Flush) each(Finish) each(EnqueueMarkerWithWaitList) each(EnqueueBarrierWithWaitList) \
    each(CreateBuffer) each(GetMemObjectInfo) each(RetainMemObject) each(ReleaseMemObject) \
    each(EnqueueReadBuffer) each(EnqueueWriteBuffer) each(EnqueueCopyBuffer) \
    each(CreateUserEvent) each(SetUserEventStatus) each(WaitForEvents) each(GetEventProfilingInfo) \
    each(GetEventInfo) each(RetainEvent) each(ReleaseEvent) \
    each(CreateProgramWithSource) each(CreateProgramWithBinary) each(BuildProgram) each(GetProgramInfo) \
    each(RetainProgram) each(ReleaseProgram)
/* clang-format on */

#define OPENCL_MEMBER(name) __typeof__(cl##name) *name;

typedef struct {
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
} OpenCL;

/* The library stays loaded for good. Returns false if it is missing. */
bool opencl_load(OpenCL *cl);

/* Waits for an event, and returns its error if it has one. */
cl_int opencl_wait(const OpenCL *cl, cl_event event);

#endif
