#pragma once

// The app words numbers and findings, and hides passwords, as the library does.

#include "core/messages.hpp"
#include "core/passwords.hpp"
#include "core/text.hpp"
#include "filter/report.hpp"
