/* Goes before a variant's text, and makes one of its OpenCL calls fail. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int calls_until_fault = -1;
int copies;

#define FAULT (calls_until_fault >= 0 && calls_until_fault-- == 0)
#define RETURNING_STATUS(call) (FAULT ? CL_OUT_OF_RESOURCES : call)
#define RETURNING_OBJECT(call) (FAULT ? (status = CL_OUT_OF_RESOURCES, NULL) : call)

#define clCreateContext(...) RETURNING_OBJECT(clCreateContext(__VA_ARGS__))
#define clCreateCommandQueue(...) RETURNING_OBJECT(clCreateCommandQueue(__VA_ARGS__))
#define clCreateProgramWithSource(...) RETURNING_OBJECT(clCreateProgramWithSource(__VA_ARGS__))
#define clBuildProgram(...) RETURNING_STATUS(clBuildProgram(__VA_ARGS__))
#define clCreateKernel(...) RETURNING_OBJECT(clCreateKernel(__VA_ARGS__))
#define clCreateBuffer(...) RETURNING_OBJECT(clCreateBuffer(__VA_ARGS__))
#define clEnqueueWriteBuffer(...) (copies++, RETURNING_STATUS(clEnqueueWriteBuffer(__VA_ARGS__)))
#define clEnqueueNDRangeKernel(...) RETURNING_STATUS(clEnqueueNDRangeKernel(__VA_ARGS__))
#define clEnqueueMapBuffer(...) (copies++, RETURNING_OBJECT(clEnqueueMapBuffer(__VA_ARGS__)))
