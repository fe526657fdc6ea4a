/* The runtime's interface to lowered code, for tests that play that part themselves. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(9)))

enum { SYNC = -2, HOST = 2, NVIDIA = 4 };
enum { MAP, PRESENT, UNMAP, UPDATE, ADDRESS, DECLARE = 7 };
enum { TO_DEVICE = 1 << 8, TO_HOST = 1 << 9, DYNAMIC = 1 << 10, PERMANENT = 1 << 11, ZERO = 1 << 12, IN_PLACE = 1 << 19 };

typedef struct {
  void *base;
  int64_t element_len;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct { int64_t lower, extent, stride; } dimensions[3];
} Descriptor;

void accolade_start(const char *stamp);
void *accolade_begin(const char *site, int condition, int64_t queue);
void accolade_wait(void *directive, int64_t queue);
void accolade_bounds(void *directive, int64_t lower, int64_t upper);
void *accolade_clause(void *directive, int clause, const char *name, Descriptor *data, Descriptor *pointer);
void accolade_defer(void *directive, void (*function)(void *), void *arguments, int64_t size);
int accolade_is_gpu(void *directive);
void accolade_image(const char *text);
void accolade_device_global(const char *symbol, void *host);
void accolade_kernel(void *directive, const char *site, const char *name, int64_t gangs, int lanes, int shared,
                     void *arguments, int64_t size);
int64_t accolade_gangs(void *directive, int lanes);
void *accolade_stage(void *directive, void *data, int64_t size);
void *accolade_scratch(void *directive, int64_t size);
void accolade_end(void *directive);
void *accolade_global(void *address);
int accolade_on_device(void);
void accolade_allocated(Descriptor *);

void acc_wait(int queue), acc_wait_all(void), acc_shutdown(int kind), acc_set_device_num(int number, int kind);
int acc_async_test(int queue), acc_get_num_devices(int kind), acc_get_device_num(int kind), acc_is_present(void *, size_t);
void *acc_copyin(void *, size_t), *acc_create(void *, size_t), *acc_get_cuda_stream(int queue);
void acc_copyout(void *, size_t), acc_update_self(void *, size_t), acc_memcpy_d2d(void *, void *, size_t, int, int);
int acc_set_cuda_stream(int queue, void *stream);
size_t acc_get_property(int number, int kind, int property);

static inline void *begin(int queue) { return accolade_begin("main.c:1:1", 1, queue); }

static inline void *clause(void *directive, int clause, void *data, int64_t size) {
  return accolade_clause(directive, clause, "data", &(Descriptor){data, size, 20240719}, NULL);
}
