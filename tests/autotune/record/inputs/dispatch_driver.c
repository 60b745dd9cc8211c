/* Calls `norms` at each n among the arguments, on four threads at once. Prints the letter of the variant that ran, or a
 * dash for the original, and fails on a wrong result or if the threads disagree. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, MOST = 4000, COLUMNS = 100 };

float norms(int n, int m, float *const *rows, float *out);

__thread char ran;
static float numbers[MOST][COLUMNS], *rows[MOST];

typedef struct {
    int n, right;
    char ran;
    pthread_t thread;
} Call;

static void *make_call(void *data)
{
    Call *call = data;
    float out[MOST];
    ran = '-';
    call->right = norms(call->n, COLUMNS, rows, out) == (call->n > 0 ? 400.0f * (float)call->n : 0);
    for (int i = 0; i < call->n; i++)
        call->right &= out[i] == 20;
    call->ran = ran;
    return NULL;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < MOST; i++) {
        rows[i] = numbers[i];
        for (int j = 0; j < COLUMNS; j++)
            numbers[i][j] = 2;
    }
    for (int word = 1; word < argc; word++) {
        Call calls[THREADS];
        for (int k = 0; k < THREADS; k++) {
            calls[k].n = atoi(argv[word]);
            if (pthread_create(&calls[k].thread, NULL, make_call, &calls[k]))
                return 2;
        }
        for (int k = 0; k < THREADS; k++)
            if (pthread_join(calls[k].thread, NULL) || !calls[k].right || calls[k].ran != calls[0].ran)
                return 1;
        putchar(calls[0].ran);
    }
    return 0;
}
