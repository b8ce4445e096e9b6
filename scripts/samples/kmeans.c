/* k-means with random restarts on 16 threads.
 *
 * The main thread fills one array of points. Every thread then clusters all of them from its own
 * starting centres, keeping its own labels, and the best result wins. So the points are shared and
 * only read, and the labels are private and written.
 *
 *   kmeans RESTARTS
 *
 * The program knows nothing of the recording: see access-log.c.
 */
#include <err.h>
#include <float.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { THREADS = 16, POINTS = 96 * 1024, QUADS = 4, CLUSTERS = 6, ITERATIONS = 10 };

typedef float quad __attribute__((vector_size(16)));
typedef struct { quad part[QUADS]; } point; /* 16 coordinates: one cache line */

struct model {
    point centres[CLUSTERS], sums[CLUSTERS];
    uint32_t sizes[CLUSTERS];
    uint8_t labels[POINTS];
};

static point *points;
static int restarts;
static double lowest_cost[THREADS];
static pthread_barrier_t barrier;

/* Fresh pages, so that the first touch is the program's and not the allocator's. */
static void *allocate(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) err(1, "mmap");
    return memory;
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 33;
}

/* Blobs around corners of a cube. */
static void fill_points(void) {
    uint64_t random = 1;
    for (int i = 0; i < POINTS; i++) {
        uint32_t corner = (next_random(&random) % CLUSTERS + 1) * 40503u;
        for (int d = 0; d < QUADS * 4; d++)
            points[i].part[d / 4][d % 4] = (corner >> d & 1) + next_random(&random) / 2147483648.0f;
    }
}

static float squared_distance(point a, const point *b) {
    quad sum = {0};
    for (int q = 0; q < QUADS; q++) {
        quad difference = a.part[q] - b->part[q];
        sum += difference * difference;
    }
    return sum[0] + sum[1] + sum[2] + sum[3];
}

/* One step of Lloyd's algorithm; returns the cost of the centres it started with. */
static double iterate(struct model *model, const point *all) {
    double cost = 0;
    for (int i = 0; i < POINTS; i++) {
        point p;
        for (int q = 0; q < QUADS; q++) p.part[q] = all[i].part[q];
        int nearest = 0;
        float least = FLT_MAX;
        for (int c = 0; c < CLUSTERS; c++) {
            float distance = squared_distance(p, &model->centres[c]);
            if (distance < least) least = distance, nearest = c;
        }
        model->labels[i] = nearest;
        model->sizes[nearest]++;
        for (int q = 0; q < QUADS; q++) model->sums[nearest].part[q] += p.part[q];
        cost += least;
    }
    for (int c = 0; c < CLUSTERS; c++) {
        for (int q = 0; q < QUADS; q++) {
            if (model->sizes[c]) model->centres[c].part[q] = model->sums[c].part[q] / (float)model->sizes[c];
            model->sums[c].part[q] = (quad){0};
        }
        model->sizes[c] = 0;
    }
    return cost;
}

static void *search(void *argument) {
    uintptr_t self = (uintptr_t)argument;
    uint64_t random = self + 2;
    struct model *model = allocate(sizeof *model);
    double lowest = DBL_MAX;
    for (int restart = 0; restart < restarts; restart++) {
        double cost = 0;
        for (int c = 0; c < CLUSTERS; c++) model->centres[c] = points[next_random(&random) % POINTS];
        for (int i = 0; i < ITERATIONS; i++) cost = iterate(model, points);
        if (cost < lowest) lowest = cost;
        pthread_barrier_wait(&barrier);
    }
    lowest_cost[self] = lowest;
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2 || (restarts = atoi(argv[1])) < 1) errx(2, "usage: kmeans RESTARTS");
    points = allocate(POINTS * sizeof *points);
    fill_points();

    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (uintptr_t t = 1; t < THREADS; t++)
        if (pthread_create(&threads[t], NULL, search, (void *)t)) errx(1, "cannot start a thread");
    search(0);
    double lowest = lowest_cost[0];
    for (int t = 1; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        if (lowest_cost[t] < lowest) lowest = lowest_cost[t];
    }
    fprintf(stderr, "mean squared distance: %.3f\n", lowest / POINTS);
    return 0;
}
