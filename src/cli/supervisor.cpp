#include "cli/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace outboard::cli {
namespace {

void take_default_action(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  sigprocmask(SIG_BLOCK, &only, nullptr);
}

// The terminal signals the whole foreground group, so the program has those already. Only the
// hang-up goes to a session's leader alone.
bool missed_by(pid_t program, const siginfo_t& info) {
  if (info.si_code == SI_KERNEL) return info.si_signo == SIGHUP && getsid(0) == getpid();
  return info.si_code <= 0 && info.si_pid != program;
}

}  // namespace

int supervise(const std::function<int()>& child) {
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &original);
  // If SIGCHLD were ignored there would be no status to wait for.
  const auto child_action = std::signal(SIGCHLD, SIG_DFL);

  const pid_t launcher = getpid();
  const pid_t program = fork();
  if (program < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  if (program == 0) {
    // SIGKILL cannot be passed on, so the kernel is asked to.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launcher) raise(SIGKILL);
    std::signal(SIGCHLD, child_action);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    _exit(child());
  }
  // A pipe's other end must see it close when the program closes it.
  close(STDIN_FILENO);

  while (true) {
    siginfo_t info{};
    if (sigwaitinfo(&all, &info) < 0) continue;
    if (info.si_signo != SIGCHLD) {
      if (missed_by(program, info)) kill(program, info.si_signo);
      continue;
    }
    for (int status = 0; waitpid(program, &status, WNOHANG | WUNTRACED) == program;) {
      if (!WIFSTOPPED(status)) return status;
      // A shell waits for us, not for the program, to stop. SIGSTOP is a debugger's or a
      // scheduler's, which will continue the program alone.
      if (WSTOPSIG(status) != SIGSTOP) take_default_action(WSTOPSIG(status));
    }
  }
}

int exit_like(int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const rlimit no_core{};  // ours would replace the program's
  setrlimit(RLIMIT_CORE, &no_core);
  take_default_action(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace outboard::cli
