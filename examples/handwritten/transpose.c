/* A transposition in blocks of BLOCK_ROWS x BLOCK_COLUMNS. The compiler and its flags are tuned with those.
 *
 *     whet tune transpose.json --budget 30s */
void transpose(int n, const double *restrict in, double *restrict out)
{
    for (int top = 0; top < n; top += BLOCK_ROWS)
        for (int left = 0; left < n; left += BLOCK_COLUMNS)
            for (int j = left; j < left + BLOCK_COLUMNS && j < n; j++)
                for (int i = top; i < top + BLOCK_ROWS && i < n; i++)
                    out[j * n + i] = in[i * n + j];
}
