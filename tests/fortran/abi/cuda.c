/* Plays lowered code for a GPU. `main.f90` calls `scenario`, which the variable SCENARIO chooses. */
#include <dlfcn.h>

#include "abi.h"

#define DRIVER(name, ...) CHECK(((int (*)())dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))(__VA_ARGS__) == 0)
#define COUNT(array) (sizeof array / sizeof *array)

enum { COPY = MAP | TO_DEVICE | TO_HOST, FREE_MEMORY = 2 };
typedef struct { void *data, *other; long count; } Block;
static int global = 5, data[300];

__attribute__((constructor)) static void start(void) {
  static char image[1 << 16];
  CHECK(fread(image, 1, sizeof image - 1, fopen("kernels.ptx", "r")));
  accolade_image(image);
  accolade_device_global("address_of_global", &global);
  accolade_device_global("in_no_image", data);
  accolade_start("accolade-object:3:gpu");
  void *directive = begin(SYNC);
  clause(directive, MAP | TO_DEVICE | PERMANENT, &global, sizeof global);
  accolade_end(directive);
}

static void launch(void *directive, const char *site, const char *name, Block block) {
  int lanes = strcmp(name, "add") ? 1 : 128;
  accolade_kernel(directive, site, name, lanes == 1 ? 1 : (block.count + 127) / 128, lanes, 0, &block, sizeof block);
}

static void alone(int queue, const char *site, const char *name, Block block) {
  void *directive = begin(queue);
  launch(directive, site, name, block);
  accolade_end(directive);
}

static void add_on_host(void *block) {
  Block *it = block;
  for (int i = 0; i < it->count; i++) ((int *)it->data)[i] += *(int *)(it->other ? it->other : accolade_global(&global));
}

/* Adds `amount` to `data`, or the global if it is zero. */
static void add(int queue, int action, int amount) {
  void *directive = begin(queue), *copy = clause(directive, action, data, sizeof data);
  Block block = {copy ? copy : data, amount ? accolade_stage(directive, &amount, sizeof amount) : NULL, COUNT(data)};
  if (accolade_is_gpu(directive)) launch(directive, "add.f90:3:1", "add", block);
  else accolade_defer(directive, add_on_host, &block, sizeof block);
  accolade_end(directive);
}

static void basics(void) {
  global = 100;
  add(SYNC, COPY | IN_PLACE, 2);
  add(SYNC, COPY, 0);
  printf("%d %d\n", data[0], data[299]);
}

static void queues(void) {
  acc_copyin(data, sizeof data);
  size_t before = acc_get_property(0, NVIDIA, FREE_MEMORY), after;
  for (int i = 1; i <= 3000; i++) add(1, PRESENT, i);
  DRIVER(cuMemGetInfo_v2, &after, &(size_t){0});
  CHECK(before - after < 4096);
  void *directive = begin(2);
  accolade_wait(directive, 1);
  CHECK(accolade_gangs(directive, 128) == 8 && accolade_gangs(directive, 1024) == 2);
  accolade_end(directive);
  add(2, PRESENT, 1);
  CHECK(!acc_async_test(2));
  while (!acc_async_test(2)) {}
  acc_copyout(data, sizeof data);
  CHECK(data[7] == 3000 * 3001 / 2 + 1);

  /* Memory that is freed under a queued kernel is not given out again before that is over. */
  for (int round = 0; round < 200; round++) {
    void *region = begin(SYNC);
    clause(region, MAP, data, sizeof data);
    add(1, PRESENT, 1);
    accolade_end(region);
  }
  int other[COUNT(data)] = {0};
  acc_copyin(other, sizeof other);
  acc_wait_all();
  acc_copyout(other, sizeof other);
  CHECK(other[0] == 0);
  acc_shutdown(NVIDIA);
  DRIVER(cuMemGetInfo_v2, &after, &(size_t){0});
  CHECK(after == before + 1280);
}

static void transfers(void) {
  static int cube[4][5][6], large[100000];
  static const int constant = 3;
  Descriptor whole = {cube, 4, 20240719, 3, .dimensions = {{1, 6, 4}, {1, 5, 24}, {1, 4, 120}}};
  void *region = begin(SYNC);
  clause(region, MAP | ZERO | TO_HOST, cube, sizeof cube);
  for (int action = TO_DEVICE; action <= TO_HOST; action *= 2) {
    memset(cube, action == TO_DEVICE ? 1 : 2, sizeof cube);
    void *directive = begin(1);
    for (int dimension = 0; dimension < 3; dimension++) accolade_bounds(directive, 1, action == TO_DEVICE ? 2 : 3);
    accolade_clause(directive, UPDATE | action, "cube", &whole, NULL);
    accolade_end(directive);
  }
  acc_wait(1);
  CHECK(cube[2][1][2] == 0x01010101 && cube[3][2][2] == 0 && cube[0][1][1] == 0x02020202 && cube[1][4][1] == 0x02020202);
  accolade_end(region);
  CHECK(cube[1][1][1] == 0x01010101 && cube[1][1][0] == 0);

  /* An upload has read the host's data when its directive ends. */
  large[99999] = 1;
  void *directive = begin(1);
  clause(directive, MAP | TO_DEVICE | DYNAMIC, large, sizeof large);
  Block block = {clause(directive, COPY, data, sizeof data), clause(directive, PRESENT, (void *)&constant, 4), 1};
  large[99999] = data[0] = 2;
  launch(directive, "add.f90:3:1", "add", block);
  accolade_end(directive);
  acc_wait(1);
  acc_copyout(large, sizeof large);
  CHECK(large[99999] == 1 && data[0] == 3);
}

static void devices(void) {
  int is_active, ordinal, other[COUNT(data)];
  CHECK(acc_get_num_devices(NVIDIA) == 3 && acc_get_device_num(NVIDIA) == 1);
  acc_copyin(data, sizeof data);
  add(SYNC, PRESENT, 0);
  acc_set_device_num(2, NVIDIA);
  CHECK(!acc_is_present(data, sizeof data) && acc_is_present(&global, sizeof global));
  acc_create(other, sizeof other);
  acc_memcpy_d2d(other, data, sizeof data, 2, 1);
  DRIVER(cuCtxGetDevice, &ordinal);
  acc_copyout(other, sizeof other);
  DRIVER(cuDevicePrimaryCtxGetState, 0, &(unsigned){0}, &is_active);
  CHECK(other[9] == 5 && ordinal == 2 && !is_active);
}

/* What cuBLAS would do with the addresses of `host_data`. */
static void libraries(void) {
  void *copy = acc_copyin(data, sizeof data), *stream;
  add(1, PRESENT, 9);
  DRIVER(cuMemsetD8Async, copy, 0, 4ul, acc_get_cuda_stream(1));
  acc_wait(1);
  DRIVER(cuMemsetD8Async, copy + 4, 0, 4ul, NULL);
  add(SYNC, PRESENT, 1);
  DRIVER(cuStreamCreate, &stream, 1);
  CHECK(acc_set_cuda_stream(2, stream) && acc_get_cuda_stream(2) == stream);
  add(2, PRESENT, 1);
  DRIVER(cuStreamSynchronize, stream);
  acc_copyout(data, sizeof data);
  CHECK(data[0] == 2 && data[1] == 2 && data[2] == 11);
}

static void fault(void) {
  add(SYNC, COPY, 1);
  alone(1, "first.f90:4:1", "stack", (Block){0, 0, 8});
  alone(1, "second.f90:8:1", "add", (Block){data, data, 1});
  acc_wait(1);
}

static void too_large(void) { clause(begin(SYNC), MAP, data, 1l << 40); }
static void missing(void) { alone(SYNC, "missing.f90:2:1", "absent", (Block){0}); }
static void stack(void) { alone(SYNC, "stack.f90:2:1", "stack", (Block){0, 0, 20000}); }
static void talk(void) { alone(atoi(getenv("QUEUE")), "talk.f90:2:1", "talk", (Block){0, 0, atoi(getenv("KIND"))}); }

void scenario(void) {
#define OFFER(name) if (!strcmp(getenv("SCENARIO"), #name)) name();
  OFFER(basics) OFFER(queues) OFFER(transfers) OFFER(devices) OFFER(libraries)
  OFFER(fault) OFFER(too_large) OFFER(missing) OFFER(stack) OFFER(talk)
}
