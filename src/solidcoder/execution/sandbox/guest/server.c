/* The fork server for compiled programs, on Linux. It speaks `wire.py`, as `server.py` does.
 *
 * Forking Python costs several times what a small C++ program does. `server.py` drops its
 * capabilities and then becomes this, with the arguments:
 *     CONTROL SERVERS_FILTER CHILDS_FILTER (FOLDER RULESET)...
 * A ruleset is a Landlock descriptor, or -1 where namespaces hide the files.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START = 0, CHANNEL = 3, OPEN_FILES = 64, LANDLOCK_RESTRICT_SELF = 446, MODE_FILTER = 2 };
struct request { int64_t action, target, cpu_seconds, data_bytes, file_bytes; };
struct reply { int64_t number; double cpu_seconds; int64_t peak_bytes; };
static struct filter { unsigned short length; unsigned char *instructions; } childs_filter;
static char text[1 << 16], *words[sizeof text + 1];  /* a child's, which may not call malloc */
static int highest_descriptor;

static void say(int channel, const char *text) {
    char frame[256];
    uint32_t length = snprintf(frame + 4, sizeof frame - 4, "%.200s", text);
    memcpy(frame, &length, 4);
    if (write(channel, frame, 4 + length) < 0) _exit(1);
}

static int lower(int kind, rlim_t limit) {
    struct rlimit limits;
    if (getrlimit(kind, &limits)) return -1;
    if (limit < limits.rlim_max) limits.rlim_max = limit;
    limits.rlim_cur = limits.rlim_max;
    return setrlimit(kind, &limits);
}

static void read_whole(void *into, size_t size) {
    for (ssize_t got; size; into = (char *)into + got, size -= got)
        if ((got = read(CHANNEL, into, size)) <= 0) _exit(0);
}

static void become_the_command(void) {
    uint32_t length, count = 0;
    read_whole(&length, 4);
    if (length > sizeof text) _exit(127);
    char **arguments = NULL;
    read_whole(text, length);
    for (char *word = text; word < text + length; word += strlen(word) + 1, count++)
        if (*word || arguments) words[count] = word;
        else words[count] = NULL, arguments = words + count + 1;
    words[count] = NULL;
    execve(arguments[0], arguments, words);
    perror(arguments[0]);  /* stderr has no buffer to share */
    _exit(127);
}

static void live(const struct request *asked, char **slot, const int *descriptors) {
    int ruleset = atoi(slot[1]), channel = descriptors[CHANNEL];
    int failed = chdir(slot[0]) || (ruleset >= 0 && syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0));
    for (int number = 0; number <= CHANNEL && !failed; number++)
        failed = dup2(descriptors[number], number) < 0;
    if (!failed) {
        channel = CHANNEL;
        for (int number = CHANNEL + 1; number <= highest_descriptor; number++) close(number);
        failed = lower(RLIMIT_CPU, asked->cpu_seconds) || lower(RLIMIT_FSIZE, asked->file_bytes)
            || lower(RLIMIT_NOFILE, OPEN_FILES) || lower(RLIMIT_DATA, asked->data_bytes)
            || prctl(PR_SET_PDEATHSIG, SIGKILL) || prctl(PR_SET_SECCOMP, MODE_FILTER, &childs_filter);
    }
    say(channel, failed ? strerror(errno) : "{}");
    if (failed) _exit(1);
    become_the_command();
}

static struct reply reap(pid_t pid) {
    int status = 0;
    struct rusage used = {0};
    kill(pid, SIGKILL);
    wait4(pid, &status, 0, &used);
    double seconds = used.ru_utime.tv_sec + used.ru_stime.tv_sec
        + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
    int exit_code = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    return (struct reply){exit_code, seconds, used.ru_maxrss * 1024};
}

static struct filter from_hex(const char *digits) {
    size_t bytes = strlen(digits) / 2;
    struct filter made = {bytes / 8, malloc(bytes)};
    for (size_t at = 0; at < bytes; at++) sscanf(digits + 2 * at, "%2hhx", made.instructions + at);
    return made;
}

/* The child borrows our memory until it has become the command, so it answers in our place. */
static int start(int control, const struct request *asked, char **slot, const int *descriptors) {
    pid_t pid = vfork();
    if (pid) return pid;
    struct reply reply = {getpid(), 0, 0};
    if (write(control, &reply, sizeof reply) == sizeof reply) live(asked, slot, descriptors);
    _exit(1);
}

static void note(int descriptor) {
    if (descriptor > highest_descriptor) highest_descriptor = descriptor;
}

int main(int count, char **arguments) {
    int control = atoi(arguments[1]), descriptors[CHANNEL + 1];
    struct filter own_filter = from_hex(arguments[2]);
    childs_filter = from_hex(arguments[3]);
    note(control);
    for (int at = 5; at < count; at += 2) note(atoi(arguments[at]));
    signal(SIGPIPE, SIG_DFL);
    if (prctl(PR_SET_SECCOMP, MODE_FILTER, &own_filter)) return perror("seccomp"), 1;

    for (;;) {  /* When the worker goes, so does this, and each child gets its SIGKILL. */
        struct request asked;
        union { struct cmsghdr header; char room[CMSG_SPACE(sizeof descriptors)]; } rights;
        struct iovec part = {&asked, sizeof asked};
        struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
        message.msg_control = &rights;
        message.msg_controllen = sizeof rights;
        if (recvmsg(control, &message, MSG_WAITALL) != sizeof asked) return 0;

        if (asked.action == START) {
            if (message.msg_controllen < CMSG_LEN(sizeof descriptors)) return 1;
            memcpy(descriptors, CMSG_DATA(&rights.header), sizeof descriptors);
            for (int at = 0; at <= CHANNEL; at++) note(descriptors[at]);
            char **slot = arguments + 4 + 2 * asked.target;
            if (start(control, &asked, slot, descriptors) < 0) return perror("fork"), 1;
            for (int at = 0; at <= CHANNEL; at++) close(descriptors[at]);
        } else {
            struct reply reply = reap(asked.target);
            if (write(control, &reply, sizeof reply) != sizeof reply) return 0;
        }
    }
}
