/* Runs a region on the device: copies its arrays in, launches its kernels, and copies the results out. The host's
 * memory changes only once nothing can fail any more, so after an error the region can still run on the host. */
#ifndef WHET_CL2_LAUNCH
#define WHET_CL2_LAUNCH

typedef struct {
    const void *value;
    size_t bytes;
} whet_cl2_argument;

#define WHET_CL2_BUFFER(array) {&(array).memory, sizeof(cl_mem)}
#define WHET_CL2_SHIFT(array) {&(array).shift, sizeof(cl_long)}
#define WHET_CL2_VALUE(type, value) {&(type){value}, sizeof(type)}

/* The arrays get the session's buffers from number `first` on. Returns 0 if there is no device. Otherwise
 * whet_cl2_finish must follow, and says whether all went well. */
WHET_CL2_FUNCTION int whet_cl2_start(whet_context_1 *whet, whet_cl2_array *arrays, int count, int first)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    if (!session)
        return 0;
    session->failed = 0;
    for (int index = 0; index < count; index++) {
        arrays[index].buffer = &session->buffers[first + index];
        whet_cl2_measure(whet, &arrays[index]);
    }
    for (int index = 0; index < count && !session->failed; index++)
        whet_cl2_place(whet, arrays, count, &arrays[index]);
    return 1;
}

/* `groups` counts the work-groups along each of the kernel's dimensions. `arguments` ends with a null value. */
WHET_CL2_FUNCTION void whet_cl2_launch(whet_context_1 *whet, int number, const long *groups,
                                       const whet_cl2_argument *arguments)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    const whet_cl2_kernel *kernel = &session->program->kernels[number];
    size_t global[3] = {1, 1, 1};
    cl_event event = NULL;
    cl_int status = CL_SUCCESS;
    if (session->failed)
        return;
    for (cl_uint d = 0; d < kernel->dimensions; d++) {
        if (groups[d] <= 0)
            return;
        global[d] = (size_t)groups[d] * kernel->group[d];
    }
    for (cl_uint a = 0; arguments[a].value && status == CL_SUCCESS; a++)
        status = clSetKernelArg(session->kernels[number], a, arguments[a].bytes, arguments[a].value);
    if (!whet_cl2_check(whet, status, "clSetKernelArg"))
        return;
    status = clEnqueueNDRangeKernel((cl_command_queue)whet->queue, session->kernels[number], kernel->dimensions, NULL,
                                    global, kernel->group, 0, NULL, &event);
    if (!whet_cl2_check(whet, status, "clEnqueueNDRangeKernel"))
        return;
    whet_cl2_watch(whet, event);
    if (whet->on_launch)
        whet->on_launch(whet->user, kernel->name, event);
}

/* Returns 1 with every output in place, or 0 with the host's memory untouched. */
WHET_CL2_FUNCTION int whet_cl2_finish(whet_context_1 *whet, whet_cl2_array *arrays, int count)
{
    if (WHET_CL2_WAITS(whet))
        whet_cl2_check(whet, clFinish((cl_command_queue)whet->queue), "clFinish");
    else
        whet_cl2_check(whet, clFlush((cl_command_queue)whet->queue), "clFlush");
    for (int turn = 0; turn < WHET_CL2_EVENTS; turn++)
        whet_cl2_watch(whet, NULL);
    int done = !((whet_cl2_session *)whet->state)->failed;
    for (int index = 0; index < count && done; index++)
        done = whet_cl2_fetch(whet, &arrays[index]);
    for (int index = 0; index < count; index++)
        whet_cl2_put_away(whet, &arrays[index], done);
    /* The results are whole by now. A device that fails here is reported by the next call. */
    if (WHET_CL2_WAITS(whet))
        clFinish((cl_command_queue)whet->queue);
#ifdef WHET_HOSTED_1
    for (int index = 0; index < count && whet_hosted_lends_buffers(whet->user); index++)
        whet_cl2_give_back(whet, arrays[index].buffer);
#endif
    return done;
}

#endif
