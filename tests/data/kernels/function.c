#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { float low, high; } Range;

static inline float limit(float x, Range range) { return fminf(fmaxf(x, range.low), range.high); }

double norms(size_t rows, int16_t columns, const float m[rows][columns], float *restrict out, Range range)
{
    double total = 0;
    for (size_t r = 0; r < rows; r++) {
        float sum = 0;
        for (int c = 0; c < columns; c++)
            sum += m[r][c] * m[r][c];
        total += out[r] = limit(sqrtf(sum), range);
    }
    return total;
}

int main(void)
{
    FILE *log = stderr;
    float *out = malloc(4), m[1][1] = { { 1 } };
    fprintf(log, "%f\n", norms(1, 1, m, out, (Range){ 0, 1 }));
}
