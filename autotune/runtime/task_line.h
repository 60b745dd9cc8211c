/* A thread that works off one function's tasks in order. It starts with the first of them. */
#ifndef WHET_AUTOTUNE_RUNTIME_TASK_LINE_H
#define WHET_AUTOTUNE_RUNTIME_TASK_LINE_H

#include "autotune/runtime/station.h"

#include <pthread.h>

typedef struct Errand {
    struct Errand *next;
    void (*run)(struct Errand *errand); /* which may free it */
} Errand;

typedef struct {
    pthread_mutex_t turn; /* held while a task is started, so that the line and the queue have one order */
    cl_event latest;      /* under `turn`: that of the last task whose kernels went straight into the queue */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Errand *first, *last;
    bool has_thread, is_closing;
    pthread_t thread;
} TaskLine;

void task_line_open(TaskLine *line);

/* Starts the thread, if it is not there yet. Returns false if it cannot. The caller holds `turn`. */
bool task_line_staff(TaskLine *line);

void task_line_add(TaskLine *line, Errand *errand);

/* Waits for every task. */
void task_line_close(TaskLine *line, const Station *station);

#endif
