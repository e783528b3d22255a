#pragma once

// All that the program says goes to standard error through here, from any thread.

#include <string>

#include "for_app/words.hpp"

namespace fourcorner::app {

void say(const std::string& line);
void warn(const std::string& line);
void complain(const std::string& line);

/// Shows a line that the next one replaces. It does nothing unless standard error is a terminal.
void show_status(const std::string& line);

/// A diagnostic's sentence, with advice on which flags would help.
std::string in_flag_terms(const Diagnostic& diagnostic);

/// Says why `auto` chose the CPU, if it did.
void explain_fallback(const std::string& reason);

/// Replaces line breaks and escape codes, which file names may hold.
std::string on_one_line(std::string text);

/// Such as "1 frame" and "2 frames".
std::string counted(long long count, const std::string& noun);

}  // namespace fourcorner::app
