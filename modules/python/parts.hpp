#pragma once

#include <nanobind/nanobind.h>

namespace fourcorner::python {

/// Adds what the package needs to divide a recording among tasks, and to build a form of settings.
void bind_parts(nanobind::module_& module);

}  // namespace fourcorner::python
