#include "autotune/runtime/task_line.h"

#include <signal.h>

void task_line_open(TaskLine *line)
{
    *line = (TaskLine){0};
    pthread_mutex_init(&line->turn, NULL);
    pthread_mutex_init(&line->lock, NULL);
    pthread_cond_init(&line->changed, NULL);
}

/* NULL once the line is empty and closing. */
static Errand *next_errand(TaskLine *line)
{
    pthread_mutex_lock(&line->lock);
    while (!line->first && !line->is_closing)
        pthread_cond_wait(&line->changed, &line->lock);
    Errand *errand = line->first;
    if (errand)
        line->first = errand->next;
    pthread_mutex_unlock(&line->lock);
    return errand;
}

static void *work(void *data)
{
    for (Errand *errand; (errand = next_errand(data));)
        errand->run(errand);
    return NULL;
}

/* The program's signals are not for this thread, save those that a fault of its own raises. */
bool task_line_staff(TaskLine *line)
{
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    if (line->has_thread)
        return true;
    sigset_t blocked, usual;
    sigfillset(&blocked);
    for (int index = 0; index < COUNT_OF(FAULTS); index++)
        sigdelset(&blocked, FAULTS[index]);
    pthread_sigmask(SIG_SETMASK, &blocked, &usual);
    line->has_thread = pthread_create(&line->thread, NULL, work, line) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return line->has_thread;
}

void task_line_add(TaskLine *line, Errand *errand)
{
    pthread_mutex_lock(&line->lock);
    *(line->first ? &line->last->next : &line->first) = errand;
    line->last = errand;
    pthread_cond_signal(&line->changed);
    pthread_mutex_unlock(&line->lock);
}

void task_line_close(TaskLine *line, const Station *station)
{
    pthread_mutex_lock(&line->lock);
    line->is_closing = true;
    pthread_cond_signal(&line->changed);
    pthread_mutex_unlock(&line->lock);
    if (line->has_thread)
        pthread_join(line->thread, NULL);
    if (line->latest) {
        station->cl.WaitForEvents(1, &line->latest);
        station->cl.ReleaseEvent(line->latest);
    }
    pthread_cond_destroy(&line->changed);
    pthread_mutex_destroy(&line->lock);
    pthread_mutex_destroy(&line->turn);
}
