/* Holds memory and keeps reading it from one CPU, as a long-running service would.
 *
 *   hold MIB FILL_CPU RUN_CPU [huge]
 *
 * It fills its memory on FILL_CPU, moves to RUN_CPU, and prints its process id. A CPU of `-` leaves its affinity alone.
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void pin(const char *cpu) {
    if (*cpu == '-') return;
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(atoi(cpu), &set);
    if (sched_setaffinity(0, sizeof set, &set)) err(1, "pinning to CPU %s", cpu);
}

int main(int argc, char **argv) {
    if (argc < 4) errx(2, "usage: hold MIB FILL_CPU RUN_CPU [huge]");
    size_t bytes = atol(argv[1]) << 20;
    pin(argv[2]);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | (argc > 4 ? MAP_HUGETLB : 0);
    volatile char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (memory == MAP_FAILED) err(1, "mmap");
    pin(argv[3]);
    printf("%d\n", getpid());
    fclose(stdout);
    for (;;)
        for (size_t at = 0; at < bytes; at += 4096) (void)memory[at];
}
