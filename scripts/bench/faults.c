/* Takes 16,384 page faults as often as its argument says, and prints the seconds that they took. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

int main(int count, char **arguments) {
    enum { BYTES = 64 << 20 };
    if (count != 2) return 2;
    int rounds = atoi(arguments[1]);
    struct timespec start, end;
    volatile char *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return 1;
    madvise((void *)memory, BYTES, MADV_NOHUGEPAGE);
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int round = 0; round < rounds; round++) {
        for (int at = 0; at < BYTES; at += 4096) memory[at] = 1;
        madvise((void *)memory, BYTES, MADV_DONTNEED);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
}
