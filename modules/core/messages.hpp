#pragma once

#include <algorithm>
#include <exception>

#include "fourcorner/error.hpp"

namespace fourcorner {

/// The C library's words for `errno`.
std::string system_error_text();

/// Any exception, which is by default the one that is being handled.
Diagnostic diagnostic_of(const std::exception_ptr& error = std::current_exception());

OutputError cannot_write(const std::string& path, const std::string& cause = system_error_text());

/// Says each thing once, however many frames it holds for.
class Warnings {
 public:
  void add(const Diagnostic& warning) {
    if (std::ranges::count(list_, warning.sentence, &Diagnostic::sentence) == 0)
      list_.push_back(warning);
  }
  void add(const char* code, const std::string& sentence) { add({code, sentence}); }
  void add_all(const std::vector<Diagnostic>& warnings) {
    for (const Diagnostic& warning : warnings) add(warning);
  }
  void left_behind(const std::string& what) {
    add({codes::left_behind, "left behind: " + what, {what}});
  }

  const std::vector<Diagnostic>& list() const { return list_; }

 private:
  std::vector<Diagnostic> list_;
};

}  // namespace fourcorner
