#pragma once

#include <string>

namespace fourcorner::app::desktop {

/// An error of the library, whose advice names flags, with what to do in the window instead.
std::string in_window_terms(const std::string& problem);

}  // namespace fourcorner::app::desktop
