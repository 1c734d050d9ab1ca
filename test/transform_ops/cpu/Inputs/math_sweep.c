// Prints each function's largest error, and fails if one breaks a promise.

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Code(const float *, float *);
struct Function {
  const char *name;
  Code *scalar, *vector;
  double (*truth)(double);
  double worst;
  float worstAt;
};

#define FUNCTION(name, truth)                                                  \
  Code scalar_##name, vector_##name;                                           \
  static double true_##name(double x) { return truth; }
#include "functions.inc"
#undef FUNCTION
#define FUNCTION(name, truth)                                                  \
  {#name, scalar_##name, vector_##name, true_##name},
static struct Function functions[] = {
#include "functions.inc"
};

static double countUlps(float got, double truth) {
  float rounded = truth;
  if (isnan(truth) || isnan(got))
    return isnan(truth) && isnan(got) ? 0 : INFINITY;
  if (isinf(truth) || truth == 0 || !signbit(got) != !signbit(truth))
    return memcmp(&got, &rounded, 4) ? INFINITY : 0;
  // Infinity stands for all that is beyond the largest float.
  double difference = fmin(fabs(got), 0x1p128) - fmin(fabs(truth), 0x1p128);
  int exponent = ilogb(fmin(fmax(fabs(truth), FLT_MIN), FLT_MAX));
  return fabs(difference) / ldexp(1, exponent - 23);
}

static void check(struct Function *function, const float *x) {
  float lanes[8], alone;
  function->vector(x, lanes);
  for (int i = 0; i < 8; ++i) {
    function->scalar(x + i, &alone);
    double error = countUlps(alone, function->truth(x[i]));
    if (memcmp(&alone, lanes + i, 4) && !(isnan(alone) && isnan(lanes[i])))
      error = INFINITY;
    if (error > function->worst) {
      function->worst = error;
      function->worstAt = x[i];
    }
  }
}

int main(int argc, char **argv) {
  // The last row is as close as floats come to multiples of pi / 2.
  static const float edges[] = {0,
                                INFINITY,
                                NAN,
                                FLT_MAX,
                                FLT_MIN,
                                FLT_TRUE_MIN,
                                1,
                                1e9,
                                88.72283,
                                88.72284,
                                87.33655,
                                103.972,
                                103.973,
                                128,
                                149.5,
                                0x1p17,
                                0x1.921fb6p0,
                                0x1.921fb6p1,
                                0x1.2d97c8p2,
                                0x1.f9cbe2p7,
                                0x1.9a48dep15,
                                0x1.47d0fep34,
                                0x1.f37c8ap95,
                                0x1.f37c8ap96};
  uint64_t stride = strtoull(argv[1], NULL, 10);
  int failed = 0;
  for (size_t f = 0; f < sizeof functions / sizeof *functions; ++f) {
    struct Function *function = functions + f;
    float x[8];
    for (size_t e = 0; e < sizeof edges / sizeof *edges; e += 4) {
      for (int i = 0; i < 8; ++i)
        x[i] = i % 2 ? -edges[e + i / 2] : edges[e + i / 2];
      check(function, x);
    }
    for (uint64_t first = 0; first >> 32 == 0; first += 8 * stride) {
      for (int i = 0; i < 8; ++i) {
        uint32_t bits = first + i * stride;
        memcpy(x + i, &bits, 4);
      }
      check(function, x);
    }
    printf("%s: %.2f ULP at %a\n", function->name, function->worst,
           function->worstAt);
    failed |= function->worst > 4;
  }
  return failed;
}
