// host THREADS CALLS KEYS [PATH]: each thread makes CALLS calls, whose size is
// 1 or 8 and whose key counts up to KEYS. Meanwhile, they write the profile.
#include "served.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int calls, keys;
static const char *path;

static void *work(void *failures) {
  float data[8];
  for (int call = 0; call < calls; ++call) {
    tenon_memref_1d_f32 m = {data, data, 0, {call % 4 ? 1 : 8}, {1}};
    if (_mlir_ciface_serve(&m, -(call % keys)) != m.sizes[0] - call % keys)
      abort();
    if (call % (calls / 4) == 0)
      *(int *)failures += tenon_write_profile(path);
  }
  return NULL;
}

int main(int argc, char **argv) {
  int count = atoi(argv[1]), failures[16] = {0};
  calls = atoi(argv[2]);
  keys = atoi(argv[3]);
  path = argc > 4 ? argv[4] : NULL;
  pthread_t threads[16];
  for (int i = 0; i < count; ++i)
    pthread_create(&threads[i], NULL, work, &failures[i]);
  for (int i = 0; i < count; ++i)
    pthread_join(threads[i], NULL);
  printf("%d failures\n", failures[0]);
}
