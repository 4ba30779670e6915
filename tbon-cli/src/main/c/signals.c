#include "client.h"

#include <sys/signalfd.h>
#include <unistd.h>

/* The first asks politely and the second kills the ranks, so a third means that nothing is listening. */
enum { ENDINGS_BEFORE_HALT = 3 };

static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGTRAP, SIGSYS};
static const int passing[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGURG, SIGXCPU, SIGTSTP};

static sigset_t first_mask;
static bool caught;

/* As under nohup. The JVM honours it for these signals alone. */
static bool is_to_be_ignored(int number) {
    struct sigaction action;
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGTSTP) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void add_all(sigset_t *set, const int *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!is_to_be_ignored(numbers[i])) {
            sigaddset(set, numbers[i]);
        }
    }
}

int hold_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    add_all(&set, ending, sizeof ending / sizeof *ending);
    add_all(&set, passing, sizeof passing / sizeof *passing);
    int descriptor = signalfd(-1, &set, SFD_CLOEXEC);
    /* A write then fails instead, and a CONT can be seen to wait. */
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigaddset(&set, SIGCONT);
    if (descriptor >= 0) {
        sigprocmask(SIG_BLOCK, &set, &first_mask);
    }
    return descriptor;
}

void release_signals(void) {
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
}

void catch_signals(bool value) {
    caught = value;
}

static bool ends_job(int number) {
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++) {
        if (ending[i] == number) {
            return true;
        }
    }
    return false;
}

/* As the JVM does: it exits at these three, where the default is to be killed, and outlives QUIT. */
static void act_by_default(int number) {
    if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
        _exit(128 + number);
    } else if (number == SIGQUIT) {
        return;
    }
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_UNBLOCK, &one, NULL);
    raise(number);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
}

/* Ranks have sessions of their own, so the terminal stops only this process, which must stop them first. The
   instance keeps this for a job that it has yet to launch. */
static void stop_with_job(void) {
    sigset_t pending;
    send_news(NO_CALL, "SIGNAL", SIGSTOP, text_of(""));
    /* TSTP has discarded any earlier CONT. One that came since would not come again. */
    if (sigpending(&pending) != 0 || !sigismember(&pending, SIGCONT)) {
        act_by_default(caught ? SIGSTOP : SIGTSTP);
    }
    send_news(NO_CALL, "SIGNAL", SIGCONT, text_of(""));
}

void take_signal(int descriptor) {
    static int endings, first_ending;
    struct signalfd_siginfo info;
    if (read(descriptor, &info, sizeof info) != sizeof info) {
        return;
    }
    int number = (int)info.ssi_signo;
    if (number == SIGTSTP) {
        stop_with_job();
    } else if (!caught) {
        act_by_default(number);
    } else {
        if (ends_job(number) && endings++ == 0) {
            first_ending = number == SIGTRAP || number == SIGSYS ? SIGTERM : number;
        }
        if (endings == ENDINGS_BEFORE_HALT) {
            _exit(128 + first_ending);
        }
        send_news(NO_CALL, "SIGNAL", number, text_of(""));
    }
}
