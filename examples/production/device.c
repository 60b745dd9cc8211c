/* Calls a tuned function on OpenCL buffers, in the program's own queue, between its own commands.
 *
 *     whet tune smooth.c --set n=1e6 --set blend=0.5 --default blend --device opencl --data device -o smooth.json
 *     whet build smooth.json
 *     cc device.c $(pkg-config --cflags --libs whet) -lOpenCL -o device
 *     ./device smooth.json */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <whet/whet.h>

enum { N = 1000000 };

static float weights[N], samples[N], out[N];

static void check(cl_int status, const char *step)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "%s: OpenCL error %d\n", step, status);
    exit(1);
}

static void require(bool succeeded, const whet_error *error)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

/* The first GPU, or else the first device. */
static cl_device_id find_device(void)
{
    enum { MOST = 8 };
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[MOST];
    cl_uint count = 0;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(MOST, platforms, &count), "finding a platform");
    for (int type = 0; type < 2; type++)
        for (cl_uint platform = 0; platform < count && platform < MOST; platform++)
            if (clGetDeviceIDs(platforms[platform], types[type], 1, &device, NULL) == CL_SUCCESS)
                return device;
    check(CL_DEVICE_NOT_FOUND, "finding a device");
    return NULL;
}

static cl_mem new_buffer(cl_context context, float *contents)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, contents, &status);
    check(status, "making a buffer");
    return buffer;
}

static void show_kernel(void *user, const whet_kernel *kernel)
{
    (void)user;
    printf("kernel %s: %.3f ms, %.0f operations, %.0f bytes\n", kernel->name, 1e3 * kernel->seconds, kernel->operations,
           kernel->bytes);
}

static void process(whet_function *smooth, cl_context context, cl_command_queue queue)
{
    cl_mem factors = new_buffer(context, weights), signal = new_buffer(context, out), result = new_buffer(context, out);
    cl_event written = NULL;
    check(clEnqueueWriteBuffer(queue, signal, CL_FALSE, 0, sizeof samples, samples, 0, NULL, &written), "writing");

    /* This returns at once. On an in-order queue the events are not even needed. */
    whet_error error;
    whet_argument arguments[] = {whet_integer(N), whet_named("weights", whet_buffer(WHET_FLOAT, factors, 0, N)),
                                 whet_named("signal", whet_buffer(WHET_FLOAT, signal, 0, N)),
                                 whet_named("out", whet_buffer(WHET_FLOAT, result, 0, N))};
    whet_task *task = whet_start(smooth, arguments, 4, &written, 1, &error);
    require(task != NULL, &error);
    cl_event smoothed = whet_task_event(task);
    check(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof out, out, 1, &smoothed, NULL), "reading");
    require(whet_task_wait(task, &error) == WHET_OK, &error);
    printf("out: %g %g %g %g\n", out[4], out[5], out[6], out[7]);

    whet_task_free(task);
    clReleaseEvent(written);
    clReleaseMemObject(result);
    clReleaseMemObject(signal);
    clReleaseMemObject(factors);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++) {
        weights[i] = 2;
        samples[i] = (float)(10 * (i % 4));
    }
    cl_int status = CL_SUCCESS;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "making a queue");

    whet_error error;
    whet_config *config = whet_config_load(argc > 1 ? argv[1] : "smooth.json", &error);
    require(config != NULL, &error);
    whet_options options = {.queue = queue, .on_kernel = show_kernel};
    whet_function *smooth = whet_function_open(config, "smooth", &options, &error);
    require(smooth != NULL, &error);
    process(smooth, context, queue);

    whet_function_free(smooth);
    whet_config_free(config);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
