// Calls `run` on a heap that shows misuse. Link with --wrap for malloc and
// free.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *__real_malloc(size_t size);
void run(void);

enum { isLive = 0x11fe };
static long live, checked, wrong;

void *__wrap_malloc(size_t size) {
  size_t *block = __real_malloc(size + 2 * sizeof(size_t));
  block[0] = size;
  block[1] = isLive;
  ++live;
  return memset(block + 2, 0x5a, size);
}

// A block is never reused, so whatever reads it afterwards gets these bytes.
void __wrap_free(void *pointer) {
  size_t *block = (size_t *)pointer - 2;
  if (block[1] != isLive)
    abort();
  block[1] = 0;
  --live;
  memset(pointer, 0xa5, block[0]);
}

void expect(int32_t seed, int32_t wanted, int32_t got) {
  ++checked;
  if (wanted != got && ++wrong < 10)
    printf("case %d is wrong\n", seed);
}

// It runs after the destructors of the compiled code.
__attribute__((destructor(101))) static void report(void) {
  printf("%ld checked, %ld wrong, %ld leaked\n", checked, wrong, live);
}

int main(void) { run(); }
