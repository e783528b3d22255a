#pragma once

#include <exception>
#include <string>

namespace fourcorner {

/// The C library's words for `errno`.
std::string system_error_text();

/// One line for any exception.
std::string message_of(const std::exception_ptr& error);

}  // namespace fourcorner
