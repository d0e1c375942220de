/// cuBLAS makes static objects on their first use, so exit destroys them before it comes to any
/// handler that we could have given to atexit. The exiting thread's own objects go earlier still.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace tessera::runtime {

/// Has effect on the main thread only: the end of another is seldom the process's.
template <void (*Handler)()>
void call_first_at_exit() {
  struct Hook {
    ~Hook() { Handler(); }
  };
  if (syscall(SYS_gettid) == getpid()) thread_local const Hook hook;
}

}  // namespace tessera::runtime
