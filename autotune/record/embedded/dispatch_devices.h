/* Looks for an entry's OpenCL device. That entry's variant stands earlier in the file, and has included the headers. */
#ifndef WHET_DISPATCH_DEVICES_1
#define WHET_DISPATCH_DEVICES_1

/* Not every driver can be started by two threads at once. */
WHET_DISPATCH_1_FUNCTION void whet_dispatch_1_lock(int take)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    (void)(take ? pthread_mutex_lock(&mutex) : pthread_mutex_unlock(&mutex));
}

WHET_DISPATCH_1_FUNCTION int whet_dispatch_1_finds(const char *wanted)
{
    enum { MOST = 64 };
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_uint platform_count = 0;
    cl_uint device_count = 0;
    if (clGetPlatformIDs(MOST, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &device_count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < device_count && d < MOST; d++) {
            char name[1024] = {0};
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            if (__builtin_strcmp(name, wanted) == 0)
                return 1;
        }
    }
    return 0;
}

#endif
