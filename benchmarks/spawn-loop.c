/* spawn-loop COUNT AT-ONCE PROGRAM: what no launcher can beat. It starts the program so often, and does nothing else. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ;

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    int running = 0, status = 0;
    for (int left = atoi(argv[1]); status == 0 && (left > 0 || running > 0);) {
        if (left > 0 && running < atoi(argv[2])) {
            status = posix_spawn(NULL, argv[3], NULL, NULL, argv + 3, environ);
            left--, running++;
        } else {
            wait(&status);
            running--;
        }
    }
    return status != 0;
}
