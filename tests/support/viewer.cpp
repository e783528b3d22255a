#include "support/viewer.hpp"

#include "fourcorner/settings.hpp"

namespace fourcorner::test {

HeadlessViewer::HeadlessViewer(const std::string& input, const std::string& folder,
                               const std::string& yaml)
    : session_({input, parse_options(yaml, {"backend=cpu"}), true, true, folder}) {
  next_frame();
}

void HeadlessViewer::set(const std::string& yaml) {
  session_.set_options(parse_options(yaml, {"backend=cpu"}), true);
}

bool HeadlessViewer::until(const std::function<bool()>& condition) {
  return eventually([&] {
    session_.update({});
    return condition();
  });
}

bool HeadlessViewer::next_frame() {
  return until([this, before = status().results] { return status().results > before; });
}

bool HeadlessViewer::settle() {
  return until([this] { return status().settled; });
}

const Result& HeadlessViewer::result() const {
  if (!status().result) throw std::runtime_error("no frame is shown: " + status().problem.sentence);
  return *status().result;
}

}  // namespace fourcorner::test
