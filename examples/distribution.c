/* A polynomial, term by term. Factoring x out again and again finds Horner's rule. */
void polynomial(int n, const double *coefficient, const double *in, double *out)
{
    for (int i = 0; i < n; i++) {
        double x = in[i];
        out[i] = coefficient[0] + coefficient[1] * x + coefficient[2] * x * x + coefficient[3] * x * x * x +
                 coefficient[4] * x * x * x * x + coefficient[5] * x * x * x * x * x +
                 coefficient[6] * x * x * x * x * x * x + coefficient[7] * x * x * x * x * x * x * x;
    }
}
