#pragma once

// The app builds its panels and its options from the schema, so it names no key of a filter.

#include "filter/descriptor.hpp"
#include "settings/presets.hpp"
#include "settings/schema.hpp"
