#include "cli/supervisor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <vector>

namespace outboard::cli {
namespace {

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

void take_default_action(int signal) {
  const sigset_t set = only(signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  sigprocmask(SIG_BLOCK, &set, nullptr);
}

pid_t fork_or_throw() {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  return child;
}

void close_inherited_descriptors() {
  std::vector<int> descriptors;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    descriptors.push_back(std::stoi(entry.path().filename()));
  }
  // Ours, and a driver's, are those marked to close on exec.
  for (const int descriptor : descriptors) {
    if (descriptor != STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0) close(descriptor);
  }
}

// A signal for the whole process group, from a terminal or from killpg, has reached the program
// already, and a second one often means "skip the clean-up". Nothing in a signal says whom it was
// addressed to, so an idle process in the group is asked whether it has one too.
class GroupWitness {
 public:
  GroupWitness() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a socket pair");
    }
    pid_ = fork_or_throw();
    socket_ = ends[pid_ == 0 ? 0 : 1];
    close(ends[pid_ == 0 ? 1 : 0]);
    if (pid_ == 0) answer_questions();
  }

  ~GroupWitness() {
    close(socket_);
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  bool received(int signal) const {
    bool answer = false;
    return send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           read(socket_, &answer, sizeof answer) > 0 && answer;
  }

 private:
  [[noreturn]] void answer_questions() const {
    prctl(PR_SET_NAME, "signal-witness");  // so that `pkill outboard` finds the launcher alone
    close_inherited_descriptors();
    for (int signal = 0; read(socket_, &signal, sizeof signal) > 0;) {
      const sigset_t wanted = only(signal);
      const timespec no_wait{};
      const bool answer = sigtimedwait(&wanted, nullptr, &no_wait) == signal;
      send(socket_, &answer, sizeof answer, MSG_NOSIGNAL);
    }
    _exit(0);
  }

  pid_t pid_;
  int socket_;
};

// Starts false. A forked child shares it until it calls exec.
class SharedFlag {
 public:
  SharedFlag()
      : memory_(mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) {
      throw std::system_error(errno, std::generic_category(), "cannot map a page");
    }
  }
  ~SharedFlag() { munmap(memory_, 1); }
  SharedFlag(const SharedFlag&) = delete;
  SharedFlag& operator=(const SharedFlag&) = delete;

  bool& operator*() const { return *static_cast<bool*>(memory_); }

 private:
  void* memory_;
};

}  // namespace

Outcome supervise(const std::function<int()>& child, bool keep_descriptors) {
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &original);
  // If SIGCHLD were ignored there would be no status to wait for.
  const auto child_action = std::signal(SIGCHLD, SIG_DFL);

  const SharedFlag returned;
  const pid_t launcher = getpid();
  const pid_t program = fork_or_throw();
  if (program == 0) {
    // SIGKILL cannot be passed on, so the kernel is asked to.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launcher) raise(SIGKILL);
    std::signal(SIGCHLD, child_action);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    const int status = child();
    *returned = true;
    _exit(status);
  }
  const GroupWitness witness;
  if (!keep_descriptors) close_inherited_descriptors();

  while (true) {
    siginfo_t info{};
    if (sigwaitinfo(&all, &info) < 0) continue;
    if (info.si_signo != SIGCHLD) {
      // A program such as an interactive shell may have left the group.
      const bool has_it = witness.received(info.si_signo) && getpgid(program) == getpgrp();
      if (!has_it && info.si_pid != program) kill(program, info.si_signo);
      continue;
    }
    for (int status = 0; waitpid(program, &status, WNOHANG | WUNTRACED) == program;) {
      if (!WIFSTOPPED(status)) return {status, !*returned};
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
