/* The flag by which a signal asks a command to stop. A handler can reach nothing but a global. */
#ifndef WHET_AUTOTUNE_CLI_INTERRUPTS_H
#define WHET_AUTOTUNE_CLI_INTERRUPTS_H

#include <signal.h>

volatile sig_atomic_t *interrupt_flag(void);

/* From now on, that signal raises the flag. */
void interrupt_on(int signal_number);

/* The same for SIGINT and SIGTERM. */
void catch_interrupts(void);

#endif
