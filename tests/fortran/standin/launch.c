/* launch FILE BLOCKS THREADS WORDS: runs the kernel `test` on a buffer of zeroed words, and prints them or the error. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...) ((int (*)())dlsym(driver, #name))(__VA_ARGS__)
#define MUST(name, ...) (CALL(name, __VA_ARGS__) ? (puts(#name " failed"), exit(1)) : (void)0)

int main(int argc, char **argv) {
  static char text[1 << 22];
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context, *module, *kernel, *buffer;
  size_t count = atoi(argv[4]);
  unsigned *words = calloc(count, 4);
  if (!driver || !fread(text, 1, sizeof text - 1, fopen(argv[1], "r"))) return 2;
  MUST(cuInit, 0);
  MUST(cuDevicePrimaryCtxRetain, &context, 0);
  MUST(cuCtxSetCurrent, context);
  MUST(cuModuleLoadData, &module, text);
  MUST(cuModuleGetFunction, &kernel, module, "test");
  MUST(cuMemAlloc_v2, &buffer, 4 * count);
  MUST(cuMemcpyHtoD_v2, buffer, words, 4 * count);
  MUST(cuLaunchKernel, kernel, atoi(argv[2]), 1, 1, atoi(argv[3]), 1, 1, 64, NULL, (void *[]){&buffer, &words}, NULL);
  if (getenv("TOUCH")) return *(volatile int *)buffer;
  int error = CALL(cuMemcpyDtoH_v2, words, buffer, 4 * count);
  if (error) return printf("error %d, then %d\n", error, CALL(cuMemAlloc_v2, &buffer, 4ul)), 1;
  for (size_t i = 0; i < count; i++) printf("%x ", words[i]);
}
