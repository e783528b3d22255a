#pragma once

// The app words numbers and hides passwords as the library does.

#include "core/messages.hpp"
#include "core/passwords.hpp"
