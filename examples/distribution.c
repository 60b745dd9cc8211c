/* A polynomial, term by term. Factoring x out again and again finds Horner's rule. */
void polynomial(int n, const double *c, const double *in, double *out)
{
    for (int i = 0; i < n; i++) {
        double x = in[i];
        out[i] = c[0] + c[1] * x + c[2] * x * x + c[3] * x * x * x + c[4] * x * x * x * x + c[5] * x * x * x * x * x +
                 c[6] * x * x * x * x * x * x + c[7] * x * x * x * x * x * x * x +
                 c[8] * x * x * x * x * x * x * x * x + c[9] * x * x * x * x * x * x * x * x * x +
                 c[10] * x * x * x * x * x * x * x * x * x * x + c[11] * x * x * x * x * x * x * x * x * x * x * x;
    }
}
