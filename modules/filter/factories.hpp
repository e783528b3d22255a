#pragma once

// One source file of each back end includes this, and instantiates `factory_of` for its executor.

#include "filter/descriptor.hpp"
#include "filter/factory.hpp"

namespace fourcorner::filter {

#define FOURCORNER_FILTER(name) \
  namespace name {              \
  template <class Executor>     \
  Factory<Executor> factory();  \
  }
#include "filter/table.inc"
#undef FOURCORNER_FILTER

template <class Executor>
const Factory<Executor>& factory_of(const Filter& filter) {
  static const Factory<Executor> all[]{
#define FOURCORNER_FILTER(name) name::factory<Executor>(),
#include "filter/table.inc"
#undef FOURCORNER_FILTER
  };
  return all[index_of(filter)];
}

}  // namespace fourcorner::filter
