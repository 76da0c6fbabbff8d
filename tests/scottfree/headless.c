/* Preloaded into ScottFree, this takes the place of its screen, its dice and its save files.
 *
 * Each line of input is a roll from 0 to 96 that all of that turn's dice show, and then a command. The roll before
 * the first command is in ROLL. The output is whatever is saved, and a line with `>` before each command. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char window[1024], line[256];
static const char *unread = "";
static int roll, wants_a_name;

void srand(unsigned seed) { roll = atoi(getenv("ROLL")); }

/* The game multiplies by 64 and keeps two digits, and 64 times 11 ends in 04. */
int rand(void) { return roll / 4 * 11; }

int wprintw(void *where, const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    wants_a_name |= strstr(text, "Filename") != NULL;
    return 0;
}

int wgetch(void *where) {
    if (!*unread && wants_a_name) {
        unread = "saved\n";
        wants_a_name = 0;
    } else if (!*unread) {
        dprintf(STDOUT_FILENO, ">\n");
        if (!fgets(line, sizeof line, stdin)) exit(0);
        roll = atoi(line);
        unread = strchr(line, ' ') + 1;
    }
    return *unread++;
}

FILE *fopen(const char *name, const char *mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return *mode == 'w' ? fdopen(dup(STDOUT_FILENO), mode) : real(name, mode);
}

void *initscr(void) { return window; }
void *newwin(void) { return window; }
unsigned sleep(unsigned seconds) { return 0; }

#define IGNORED(name) int name(void) { return 0; }
IGNORED(cbreak) IGNORED(endwin) IGNORED(idlok) IGNORED(leaveok) IGNORED(noecho) IGNORED(scrollok)
IGNORED(waddch) IGNORED(wclrtoeol) IGNORED(werase) IGNORED(wmove) IGNORED(wrefresh) IGNORED(wscrl)
