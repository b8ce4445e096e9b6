// Fills a matrix and sums it twice: along its rows, and then down its columns. Both sums read the same
// cells, but the second changes page at every read. It needs no C library, whose start-up would
// outnumber the accesses of interest.

enum { ROWS = 48, COLUMNS = 64 };

// A row fills one 4 KiB page.
struct cell {
  long value;
  char rest[56];
};

static volatile struct cell matrix[ROWS][COLUMNS] __attribute__((aligned(4096)));
static volatile long row_sums[ROWS], column_sums[COLUMNS];

void _start(void) {
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) matrix[row][column].value = row + column;

  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) row_sums[row] += matrix[row][column].value;

  for (int column = 0; column < COLUMNS; column++)
    for (int row = 0; row < ROWS; row++) column_sums[column] += matrix[row][column].value;

  // exit(0) on x86-64 Linux.
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
  __builtin_unreachable();
}
