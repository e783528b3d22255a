#include "fourcorner/options.hpp"

#include <algorithm>

namespace fourcorner {

bool OutputOptions::saves(Product product) const {
  return std::find(save.begin(), save.end(), product) != save.end();
}

}  // namespace fourcorner
