#include "autotune/cli/interrupts.h"

#include <stddef.h>

static volatile sig_atomic_t flag;

volatile sig_atomic_t *interrupt_flag(void)
{
    return &flag;
}

static void raise_flag(int signal_number)
{
    (void)signal_number;
    flag = 1;
}

void interrupt_on(int signal_number)
{
    sigaction(signal_number, &(struct sigaction){.sa_handler = raise_flag, .sa_flags = SA_RESTART}, NULL);
}

void catch_interrupts(void)
{
    interrupt_on(SIGINT);
    interrupt_on(SIGTERM);
}
