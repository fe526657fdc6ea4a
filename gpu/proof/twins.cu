// The programs of benches/kernels in CUDA. `-DTWIN=NAME` chooses one, and the other macros are that program's.
//
// Each does the same arithmetic on the same data, and waits for the GPU where its OpenACC program must.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef STEPS
#define STEPS 50
#endif

constexpr int n = SIZE, lanes = 128, gangs = 2048;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
}

void synchronize() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

// An array on the device whose element `i` is `value(i)`.
template <class T, class F> T *array(size_t count, F value) {
    std::vector<T> host(count);
    for (size_t i = 0; i < count; i++) host[i] = value(i);
    T *device;
    check(cudaMalloc(&device, count * sizeof(T)));
    check(cudaMemcpy(device, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T> T *filled(size_t count, T value) {
    return array<T>(count, [=](size_t) { return value; });
}

template <class T> T fetch(const T *device) {
    T value;
    check(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

// Prints the time of `body(1)` to `body(steps)`.
template <class F> void timed(int steps, F body) {
    auto start = std::chrono::steady_clock::now();
    for (int step = 1; step <= steps; step++) body(step);
    synchronize();
    std::printf("seconds %.5f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

constexpr unsigned blocks(size_t count) { return (count + lanes - 1) / lanes; }

__device__ size_t thread() { return size_t(blockIdx.x) * lanes + threadIdx.x; }

struct Sum {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};
struct Max {
    template <class T> __device__ T operator()(T a, T b) const { return max(a, b); }
};
struct Min {
    template <class T> __device__ T operator()(T a, T b) const { return min(a, b); }
};

// Combines the values of a block's lanes. Lane 0 has the result.
template <class T, class Op> __device__ T across_block(T value, Op op) {
    __shared__ T warps[lanes / 32];
    for (int distance = 16; distance > 0; distance /= 2) value = op(value, __shfl_down_sync(~0u, value, distance));
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 1; warp < lanes / 32; warp++) value = op(value, warps[warp]);
    return value;
}

// Stores a block's result among the partial ones.
template <class T, class Op> __device__ void contribute(T *partials, T value, Op op) {
    value = across_block(value, op);
    if (threadIdx.x == 0) partials[blockIdx.x] = value;
}

template <class T, class Op> __global__ void finish(T *partials, Op op) {
    T value = partials[threadIdx.x];
    for (int i = threadIdx.x + lanes; i < gangs; i += lanes) value = op(value, partials[i]);
    contribute(partials, value, op);
}

template <class T, class Op> T reduced(T *partials, Op op) {
    finish<<<1, lanes>>>(partials, op);
    return fetch(partials);
}

__global__ void add_scaled(double *__restrict__ a, const double *__restrict__ b, const double *__restrict__ c, double scale) {
    if (thread() < n) a[thread()] = b[thread()] + scale * c[thread()];
}

bool triad() {
    double *a = filled(n, 0.0), *b = filled(n, 2.0), *c = filled(n, 3.0);
    timed(STEPS, [=](int step) { add_scaled<<<blocks(n), lanes>>>(a, b, c, step); synchronize(); });
    return fetch(a + n - 1) == 2 + 3 * STEPS;
}

__global__ void drain(double *__restrict__ water, double *__restrict__ limit, const double *__restrict__ rain, double *totals) {
    double total = 0;
    for (size_t i = thread(); i < size_t(n) * n; i += gangs * lanes) {
        limit[i] = exp(-water[i]) * rain[i];
        if (water[i] > limit[i]) water[i] = 0.5 * (water[i] + limit[i]);
        total += water[i] * rain[i];
    }
    contribute(totals, total, Sum());
}

bool array_statements() {
    size_t count = size_t(n) * n;
    double *water = filled(count, 1.0), *limit = filled(count, 1.0), *rain = filled(count, 1.0), *totals = filled(gangs, 0.0);
    double total = 0;
    timed(400, [&](int) { drain<<<gangs, lanes>>>(water, limit, rain, totals); total = reduced(totals, Sum()); });
    return std::abs(total / count - std::exp(-fetch(water))) < 1e-9;
}

__global__ void smooth(const double *__restrict__ before, double *__restrict__ after, double *changes) {
    double change = 0;
    for (size_t j = 1 + blockIdx.x; j < n - 1; j += gangs) {
        for (size_t at = j * n + 1 + threadIdx.x; at < j * n + n - 1; at += lanes) {
            after[at] = 0.2 * (before[at] + before[at - 1] + before[at + 1] + before[at - n] + before[at + n]);
            change = max(change, fabs(after[at] - before[at]));
        }
    }
    contribute(changes, change, Max());
}

bool stencil() {
    size_t count = size_t(n) * n, middle = size_t(n / 2 - 1) * (n + 1);
    double *u = array<double>(count, [=](size_t i) { return i % n + 1 + (i == middle); });
    double *v = array<double>(count, [](size_t i) { return i % n + 1; }), *changes = filled(gangs, 0.0), change = 0;
    timed(400, [&](int) { smooth<<<gangs, lanes>>>(u, v, changes); change = reduced(changes, Max()); std::swap(u, v); });
    return change > 0 && change < 0.1 && std::abs(fetch(u + 2 * size_t(n) + 2) - 3) < 0.01;
}

__global__ void attract(const double *__restrict__ x, const double *__restrict__ y, double *potential, double strength) {
    double own = 0;
    for (int j = threadIdx.x; j < n; j += lanes) {
        double dx = x[blockIdx.x] - x[j], dy = y[blockIdx.x] - y[j];
        own += strength / sqrt(dx * dx + dy * dy + 1);
    }
    contribute(potential, own, Sum());
}

bool particles() {
    auto angle = [](size_t i) { return 2 * M_PI * (i + 1) / n; };
    double *x = array<double>(n, [=](size_t i) { return std::cos(angle(i)); });
    double *y = array<double>(n, [=](size_t i) { return std::sin(angle(i)); }), *potential = filled(n, 0.0), expected = 0;
    timed(8, [=](int step) { attract<<<n, lanes>>>(x, y, potential, step); synchronize(); });
    for (int i = 0; i < n; i++) expected += 8 / std::sqrt(3 - 2 * std::cos(angle(i)));
    return std::abs(fetch(potential) / expected - 1) < 1e-10;
}

__global__ void survey(const float *__restrict__ height, float *__restrict__ slope, float *partials) {
    float steepest = 0;
    for (size_t j = blockIdx.x; j < n; j += gangs) {
        for (size_t at = j * n + 1 + threadIdx.x; at < j * n + n; at += lanes) {
            slope[at] = height[at] - height[at - 1];
            steepest = min(steepest, slope[at]);
        }
    }
    contribute(partials, steepest, Min());
}

bool pointer_fields() {
    float *height = array<float>(size_t(n) * n, [](size_t i) { return (i % n + 1) % 7; });
    float *slope = filled(size_t(n) * n, 0.0f), *partials = filled(gangs, 0.0f), steepest = 0;
    timed(4000, [&](int) { survey<<<gangs, lanes>>>(height, slope, partials); steepest = reduced(partials, Min()); });
    return steepest == -6;
}

constexpr int levels = 90;

__global__ void overturn(double *t) {
    __shared__ double profile[levels];
    double *column = t + size_t(blockIdx.x) * levels;
    if (threadIdx.x < levels) profile[threadIdx.x] = column[threadIdx.x] - 0.25 * (column[threadIdx.x] - 8);
    __syncthreads();
    if (threadIdx.x < levels) column[threadIdx.x] = profile[levels - 1 - threadIdx.x];
}

bool columns() {
    double *t = filled(size_t(levels) * n, 20.0);
    timed(5000, [=](int) { overturn<<<n, lanes>>>(t); synchronize(); });
    return std::abs(fetch(t) - 8) < 1e-12;
}

__global__ void relax(double *q) {
    if (thread() < n) q[thread()] = exp(-q[thread()]);
}

bool one_block() {
    double *q = filled(n, 0.0);
    timed(400, [=](int) { relax<<<blocks(n), lanes>>>(q); synchronize(); });
    return std::abs(fetch(q) - std::exp(-fetch(q))) < 1e-12;
}

__global__ void drift(double *__restrict__ position, const double *__restrict__ speed) {
    if (thread() < n) position[thread()] += 0.5 * speed[thread()];
}

bool short_loops() {
    double *position = filled(n, 0.0), *speed = filled(n, 2.0);
    timed(200000, [=](int) { drift<<<blocks(n), lanes>>>(position, speed); });
    return fetch(position + n - 1) == 200000;
}

int main() {
    bool is_right = TWIN();
    std::puts(is_right ? "ok" : "wrong result");
    return !is_right;
}
