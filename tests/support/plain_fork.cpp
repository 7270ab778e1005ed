// Qt starts a process with a clone() that shares memory. The thread sanitizer takes the parent for the child, and then
// dies or, with die_after_fork=0, reports nothing more. It understands fork().
#ifdef __SANITIZE_THREAD__
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

extern "C" int clone(int (*child)(void*), void* /*stack*/, int flags, void* argument, ...) noexcept {
  const pid_t process = fork();
  if (process == 0) _exit(child(argument));
  if (process > 0 && (flags & CLONE_PIDFD) != 0) {
    va_list rest;
    va_start(rest, argument);
    *va_arg(rest, int*) = static_cast<int>(syscall(SYS_pidfd_open, process, 0));
    va_end(rest);
  }
  return process;
}
#endif
