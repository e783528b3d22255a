#pragma once

#include "core/messages.hpp"

namespace fourcorner::app::desktop {

/// A diagnostic's sentence, with advice on what to do in the window.
std::string in_window_terms(const Diagnostic& problem);

}  // namespace fourcorner::app::desktop
