// serve WIDTH ROUNDS: calls a model from ?xWIDTH floats to a matrix, with the
// batch sizes of a lightly loaded server. Prints the time of a call in the
// fastest round, and a checksum of the results.

#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { callsInRound = 200, mostRows = 32 };

// Half the calls have 1 row, a quarter 2, 12% have 4 and 6% have 8. The other
// 7% have odd sizes from 3 to 29.
static int rowsOf(int call) {
  int lot = call * 77 % callsInRound;
  return lot < 100   ? 1
         : lot < 150 ? 2
         : lot < 174 ? 4
         : lot < 186 ? 8
                     : 3 + 2 * (lot - 186);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  long width = argc == 3 ? atol(argv[1]) : 0;
  long rounds = argc == 3 ? atol(argv[2]) : 0;
  float *data =
      width > 0 ? aligned_alloc(64, mostRows * width * sizeof(float)) : NULL;
  if (!data || rounds <= 0) {
    fputs("usage: serve WIDTH ROUNDS\n", stderr);
    return 1;
  }
  for (long at = 0; at < mostRows * width; ++at)
    data[at] = (float)(at % 23) / 23;

  double fastest = 1e9, checksum = 0;
  for (long round = 0; round < rounds; ++round) {
    checksum = 0;
    double start = now();
    for (int call = 0; call < callsInRound; ++call) {
      tenon_memref_2d_f32 x = {
          data, data, 0, {rowsOf(call), width}, {width, 1}};
      tenon_memref_2d_f32 y;
      _mlir_ciface_forward(&y, &x);
      checksum += y.aligned[call * 7 % (y.sizes[0] * y.sizes[1])];
      free(y.allocated);
    }
    double seconds = now() - start;
    fastest = seconds < fastest ? seconds : fastest;
  }
  printf("%.3f us for each call, checksum %.5g\n", fastest / callsInRound * 1e6,
         checksum);
  free(data);
}
