#include "app/cli/terminal.h"

#include <unistd.h>

#include <chrono>
#include <csignal>

#include <algorithm>
#include "app/cli/ranks.h"

namespace dynascope {
namespace {

using Timer = std::chrono::steady_clock;

std::atomic<int> signal_number = 0;

std::atomic<Timer::time_point> first_signal;

// A second signal ends the program at once, unless it is the same request: `timeout` signals a child and then its
// group, and a closing terminal may hang up twice.
void on_signal(int signal) {
  const Timer::time_point now = Timer::now();
  Timer::time_point first;
  if (first_signal.compare_exchange_strong(first, now)) {
    signal_number = signal;
  } else if (signal != SIGHUP && now - first > std::chrono::milliseconds(500)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

bool is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup it is ignored, and stays so.
  struct sigaction inherited{};
  if (sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
    sigaction(SIGHUP, &action, nullptr);
  // Whatever reads the messages may have gone with the terminal.
  std::signal(SIGPIPE, SIG_IGN);
}

int caught_signal() { return signal_number; }

int agreed_signal() {
  return ranks() == nullptr ? caught_signal() : std::ranges::max(ranks()->all_gather(caught_signal()));
}

void say(const std::string& text) {
  if (is_first_rank()) std::fputs(text.c_str(), stderr);
}

bool progress_is_due() {
  static Timer::time_point last = Timer::now();
  if (Timer::now() - last < std::chrono::milliseconds(is_terminal() ? 200 : 1000)) return false;
  last = Timer::now();
  return true;
}

void show_progress(const std::string& line) { say(is_terminal() ? "\r\033[K" + line : line + "\n"); }

void clear_progress() { say(is_terminal() ? "\r\033[K" : ""); }

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

}  // namespace dynascope
