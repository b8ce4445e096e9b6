/* Samples a program's loads and stores without hardware counters.
 *
 * GCC's -fsanitize=thread puts a call before every load and store. This file takes the place of
 * libtsan behind those calls, and prints a CSV on standard output when the program exits. Link with
 * -Wl,--wrap=pthread_create,--wrap=pthread_barrier_wait.
 *
 * - Each thread has a simulated cache. Only its misses count as memory traffic.
 * - One miss in about ACCESS_LOG_PERIOD is logged, with the number of misses that it stands for. The
 *   gaps are random, so that they cannot fall in step with a loop.
 * - The first access to each page is logged as well, with period 1.
 * - Time is each thread's own CPU time. A thread starts at its creator's time, and leaves a barrier
 *   at the time of the last to arrive: the run as it would be with a core for every thread.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LINE_SHIFT = 6, PAGE_SHIFT = 12, SETS = 512 /* of two lines: 64 KiB */ };
enum { PAGE_SLOTS = 1 << 20, MAX_ROWS = 1 << 22 };

struct row { int64_t time_ns; uintptr_t address; uint32_t period, thread; bool write; };

static struct row rows[MAX_ROWS];
static atomic_uint row_count, thread_count = 1;
static _Atomic uintptr_t touched_pages[PAGE_SLOTS];
static _Atomic int64_t barrier_time_ns;
static uint32_t mean_period;

static _Thread_local struct {
    uintptr_t recent[SETS], older[SETS];
    uint32_t number, misses, period;
    uint64_t random;
    int64_t offset_ns; /* from the thread's CPU clock to the trace's time */
} self;

static int64_t now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec + self.offset_ns;
}

static void set_time(int64_t time_ns) { self.offset_ns += time_ns - now_ns(); }

static void draw_period(void) {
    self.random = self.random * 6364136223846793005u + 1442695040888963407u;
    self.period = (mean_period + 1) / 2 + (self.random >> 33) % mean_period;
    self.misses = 0;
}

static void start_thread(uint32_t number, int64_t time_ns) {
    self.random = self.number = number;
    draw_period();
    set_time(time_ns);
}

static void log_row(uintptr_t address, bool write, uint32_t period) {
    unsigned at = row_count++;
    if (at >= MAX_ROWS) errx(1, "too many rows: raise ACCESS_LOG_PERIOD");
    rows[at] = (struct row){now_ns(), address, period, self.number, write};
}

/* A set with open addressing, shared by all threads. */
static bool is_first_touch(uintptr_t page) {
    for (uintptr_t probe = 0; probe < PAGE_SLOTS; probe++) {
        _Atomic uintptr_t *slot = &touched_pages[(page + probe) % PAGE_SLOTS];
        uintptr_t found = *slot;
        if (!found && atomic_compare_exchange_strong(slot, &found, page)) return true;
        if (found == page) return false;
    }
    errx(1, "too many pages");
}

static __attribute__((noinline)) void look_further(uintptr_t address, bool write) {
    uintptr_t line = address >> LINE_SHIFT, set = line % SETS;
    bool hit = self.older[set] == line;
    self.older[set] = self.recent[set];
    self.recent[set] = line;
    if (hit) return;
    if (is_first_touch(address >> PAGE_SHIFT)) {
        log_row(address, write, 1);
    } else if (++self.misses == self.period) {
        log_row(address, write, self.period);
        draw_period();
    }
}

static inline void touch(uintptr_t address, bool write) {
    uintptr_t line = address >> LINE_SHIFT;
    if (self.recent[line % SETS] != line) look_further(address, write);
}

static void touch_range(uintptr_t start, size_t bytes, bool write) {
    for (uintptr_t at = start; at < start + bytes; at = (at | ((1 << LINE_SHIFT) - 1)) + 1) touch(at, write);
}

#define HOOKS(bytes) \
    void __tsan_read##bytes(void *address) { touch((uintptr_t)address, false); } \
    void __tsan_write##bytes(void *address) { touch((uintptr_t)address, true); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(void *start, size_t bytes) { touch_range((uintptr_t)start, bytes, false); }
void __tsan_write_range(void *start, size_t bytes) { touch_range((uintptr_t)start, bytes, true); }
void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}

static int by_time(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void print_rows(void) {
    qsort(rows, row_count, sizeof *rows, by_time);
    puts("time_us,thread,address,op,period");
    for (struct row *row = rows; row < rows + row_count; row++)
        printf("%" PRId64 ",%u,%#" PRIxPTR ",%c,%u\n", row->time_ns / 1000, row->thread, row->address,
               row->write ? 'W' : 'R', row->period);
}

/* Called once for every instrumented source file. */
void __tsan_init(void) {
    if (mean_period) return;
    const char *period = getenv("ACCESS_LOG_PERIOD");
    mean_period = period && atoi(period) > 0 ? atoi(period) : 10007;
    start_thread(0, 0);
    atexit(print_rows);
}

struct start { void *(*function)(void *), *argument; uint32_t number; int64_t time_ns; };

static void *run_thread(void *argument) {
    struct start start = *(struct start *)argument;
    free(argument);
    start_thread(start.number, start.time_ns);
    return start.function(start.argument);
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*function)(void *), void *argument) {
    struct start *start = malloc(sizeof *start);
    if (!start) err(1, "malloc");
    *start = (struct start){function, argument, thread_count++, now_ns()};
    return __real_pthread_create(thread, attr, run_thread, start);
}

/* Right for barriers that all threads take part in. */
int __real_pthread_barrier_wait(pthread_barrier_t *);
int __wrap_pthread_barrier_wait(pthread_barrier_t *barrier) {
    int64_t arrival = now_ns(), latest = barrier_time_ns;
    while (latest < arrival && !atomic_compare_exchange_weak(&barrier_time_ns, &latest, arrival)) {}
    __real_pthread_barrier_wait(barrier);
    latest = barrier_time_ns;
    /* Nobody may reach the next barrier before all have read this one's time. */
    int result = __real_pthread_barrier_wait(barrier);
    set_time(latest);
    return result;
}
