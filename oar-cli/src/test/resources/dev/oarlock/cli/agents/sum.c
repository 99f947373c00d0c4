/* Adds up the numbers from 1 to a million over all ranks. It names its hosts, and then waits for the file "released". */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments) {
    int rank, size, length;
    char host[MPI_MAX_PROCESSOR_NAME] = {0}, hosts[16][MPI_MAX_PROCESSOR_NAME];
    long part = 0, sum;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_processor_name(host, &length);
    /* Every pair talks now. Open MPI connects two ranks at their first message, and does not try again if that fails. */
    for (int step = 0; step < size; step++) {
        int from = (rank + size - step) % size;
        MPI_Sendrecv(host, sizeof host, MPI_CHAR, (rank + step) % size, 0, hosts[from], sizeof host, MPI_CHAR, from, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < size; i++) {
        printf("%s%c", hosts[i], i + 1 < size ? ' ' : '\n');
    }
    fflush(stdout);
    while (access("released", F_OK)) {
        usleep(50000);
    }
    for (long number = rank + 1; number <= 1000000; number += size) {
        part += number;
    }
    MPI_Allreduce(&part, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%ld\n", sum);
    }
    return MPI_Finalize();
}
