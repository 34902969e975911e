#include "collectors/process/stop_signals.hpp"

#include <sys/signalfd.h>

#include "base/error.hpp"

namespace contend {

StopSignals::StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // nohup means carry on
  fd_ = FileDescriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) throw Error::system("cannot watch for Ctrl-C");
  pthread_sigmask(SIG_BLOCK, &signals, &original_mask_);
}

StopSignals::~StopSignals() {
  received();
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

std::optional<int> StopSignals::received() {
  signalfd_siginfo signal{};
  while (read(fd_.get(), &signal, sizeof(signal)) > 0) {
    if (!received_) received_ = int(signal.ssi_signo);
  }
  return received_;
}

}  // namespace contend
