/* Goes before a variant's text, and makes one of its OpenCL calls fail. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "tests/support/faults.h"

Faults faults = {.calls_until_fault = -1};

static inline cl_int describe_device(cl_device_id device, cl_device_info name, size_t bytes, void *value, size_t *given)
{
    cl_int status = clGetDeviceInfo(device, name, bytes, value, given);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && faults.own_memory)
        *(cl_bool *)value = CL_FALSE;
    return status;
}

static inline cl_int finish_queue(cl_command_queue queue)
{
    cl_int status = clFinish(queue);
    return faults.lost ? CL_DEVICE_NOT_AVAILABLE : status;
}

#define clGetDeviceInfo describe_device
#define clFinish finish_queue
#define clWaitForEvents(...)                                                                                           \
    (faults.aborted && --faults.aborted == 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : clWaitForEvents(__VA_ARGS__))

#define FAULT (faults.calls_until_fault >= 0 && faults.calls_until_fault-- == 0)
#define RETURNING_STATUS(call) (FAULT ? CL_OUT_OF_RESOURCES : call)
#define RETURNING_OBJECT(call) (FAULT ? (status = CL_OUT_OF_RESOURCES, NULL) : call)

#define clCreateContext(...) RETURNING_OBJECT(clCreateContext(__VA_ARGS__))
#define clCreateCommandQueue(...) RETURNING_OBJECT(clCreateCommandQueue(__VA_ARGS__))
#define clCreateProgramWithSource(...) RETURNING_OBJECT(clCreateProgramWithSource(__VA_ARGS__))
#define clBuildProgram(...) RETURNING_STATUS(clBuildProgram(__VA_ARGS__))
#define clCreateKernel(...) RETURNING_OBJECT(clCreateKernel(__VA_ARGS__))
#define clCreateBuffer(...) RETURNING_OBJECT(clCreateBuffer(__VA_ARGS__))
#define clEnqueueWriteBuffer(...) ((void)faults.copies++, RETURNING_STATUS(clEnqueueWriteBuffer(__VA_ARGS__)))
#define clEnqueueNDRangeKernel(...) RETURNING_STATUS(clEnqueueNDRangeKernel(__VA_ARGS__))
#define clEnqueueMapBuffer(...) ((void)faults.copies++, RETURNING_OBJECT(clEnqueueMapBuffer(__VA_ARGS__)))
#define clEnqueueReadBuffer(...) ((void)faults.copies++, RETURNING_STATUS(clEnqueueReadBuffer(__VA_ARGS__)))
#define clSetKernelArg(...) RETURNING_STATUS(clSetKernelArg(__VA_ARGS__))
