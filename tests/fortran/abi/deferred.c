/* Regions that are outlined for the discrete device. */
#include <pthread.h>

#include "abi.h"

typedef struct { int *target, *amount; } Add;
static int global = 1;

static void add(void *block) {
  Add *arguments = block;
  CHECK((uintptr_t)block % 16 == 0);
  *arguments->target = 10 * *arguments->target % 1000000 + *arguments->amount;
}

static void queue_add(int queue, int action, int *target, int amount) {
  void *directive = begin(queue);
  Add arguments = {clause(directive, action, target, sizeof *target), accolade_stage(directive, &amount, sizeof amount)};
  accolade_defer(directive, add, &arguments, sizeof arguments);
  accolade_end(directive);
}

static void double_global(void *block) { *(int *)accolade_global(&global) *= 2; }
static void greet(void *block) { puts(accolade_on_device() ? "ok" : "not on the device"); }

/* Each thread waits for a queue that the others fill too. */
static void *work(void *amount) {
  for (int round = 0; round < 2000; round++) {
    int own = 0, queue = 1 + round % 2;
    queue_add(queue, MAP | TO_DEVICE | TO_HOST, &own, (intptr_t)amount);
    acc_wait(queue);
    CHECK(own == (intptr_t)amount);
  }
  return NULL;
}

int main(void) {
  accolade_start("accolade-object:3:discrete");
  int x = 0;
  queue_add(1, MAP | TO_DEVICE | TO_HOST | IN_PLACE, &x, 7);
  CHECK(x == 0 && !acc_is_present(&x, sizeof x));
  acc_wait(1);
  CHECK(x == 7);

  acc_copyin(&x, sizeof x);
  queue_add(1, PRESENT, &x, 1);
  queue_add(2, PRESENT, &x, 2);
  queue_add(SYNC, PRESENT, &x, 3);
  acc_wait(2);
  acc_wait_all();
  acc_copyout(&x, sizeof x);
  CHECK(x == 7321);

  /* A routine finds the copy that a global had when its region was queued. */
  void *directive = begin(1);
  clause(directive, MAP | TO_DEVICE | TO_HOST, &global, sizeof global);
  accolade_defer(directive, double_global, NULL, 0);
  accolade_end(directive);
  global = 100;
  acc_shutdown(0);
  CHECK(global == 2);

  pthread_t threads[3];
  for (intptr_t i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, (void *)(i + 1));
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);

  directive = begin(5);
  accolade_defer(directive, greet, NULL, 0);
  accolade_end(directive);
}
