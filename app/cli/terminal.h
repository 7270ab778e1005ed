// Signals, and messages for whoever started a command.
#pragma once

#include <string>

namespace dynascope {

// SIGINT, SIGTERM and SIGHUP. Another of the first two, after more than half a second, ends the program at once.
void catch_signals();
// 0 until one has come. Any thread may ask.
int caught_signal();
// The same, if one has come to any of the ranks.
int agreed_signal();

// To stderr, from the first rank only.
void say(const std::string& text);
// A line that is rewritten in place on a terminal, and otherwise given once a second.
bool progress_is_due();
void show_progress(const std::string& line);
void clear_progress();

// For commands that the user may paste.
std::string shell_word(const std::string& text);

}  // namespace dynascope
