// Loads the library of chain.py, calls it from threads with small stacks, and
// unloads it.

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

enum {
  rows = 1024,
  width = 256,
  numThreads = 3,
  tensorBytes = rows * width * 4
};

typedef struct {
  float *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
} Matrix;

static void (*chain)(Matrix *, Matrix *, Matrix *);
static float identity[width * width];
static float inputs[numThreads][rows * width],
    outputs[numThreads][rows * width];

static void *countWrong(void *number) {
  intptr_t me = (intptr_t)number, wrong = 0, height = rows - 100 * me;
  for (int i = 0; i < height * width; ++i)
    inputs[me][i] = (float)(i % 1000 + me), outputs[me][i] = -1;
  Matrix x = {0, inputs[me], 0, {height, width}, {width, 1}}, y = x;
  Matrix w = {0, identity, 0, {width, width}, {width, 1}};
  y.aligned = outputs[me];
  chain(&x, &w, &y);
  for (int i = 0; i < height * width; ++i)
    wrong += inputs[me][i] != outputs[me][i];
  return (void *)wrong;
}

static long countFaults(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

// In tensors, rounded down.
static long getHeapSize(void) {
  struct mallinfo2 heap = mallinfo2();
  return (long)(heap.uordblks + heap.hblkhd) / tensorBytes;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  chain = dlsym(library, "_mlir_ciface_chain");
  for (int i = 0; i < width; ++i)
    identity[i * width + i] = 1;

  intptr_t wrong = (intptr_t)countWrong(0) + (intptr_t)countWrong(0);
  long faults = countFaults();
  wrong += (intptr_t)countWrong(0);
  faults = countFaults() - faults;
  printf("tensors kept: %ld\nwarm faults: %ld\n", getHeapSize(), faults);

  pthread_t threads[numThreads];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  for (intptr_t i = 0; i < numThreads; ++i)
    pthread_create(&threads[i], &small, countWrong, (void *)i);
  for (int i = 0; i < numThreads; ++i) {
    void *count;
    pthread_join(threads[i], &count);
    wrong += (intptr_t)count;
  }
  dlclose(library);
  printf("wrong: %ld\ntensors left: %ld\n", (long)wrong, getHeapSize());
}
