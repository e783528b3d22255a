#include "support/viewer.hpp"

#include "fourcorner/settings.hpp"

namespace fourcorner::test {
namespace {

app::viewer::ViewRequest request_for(const std::string& input, const std::string& folder,
                                     const std::string& yaml, const std::string& file) {
  const std::vector<std::string> overrides{"backend=cpu"};
  return {input, file.empty() ? parse_options(yaml, overrides) : load_options(file, overrides),
          file, overrides, folder};
}

}  // namespace

HeadlessViewer::HeadlessViewer(const std::string& input, const std::string& folder,
                               const std::string& yaml, const std::string& settings_file)
    : session_(request_for(input, folder, yaml, settings_file)) {
  until([&] { return state().results > 0; });
}

bool HeadlessViewer::until(const std::function<bool()>& condition) {
  return eventually([&] {
    session_.update({});
    return condition();
  });
}

bool HeadlessViewer::frame_after(int key) {
  const std::int64_t before = state().results;
  press(key);
  return until([&] { return state().results > before; });
}

const Result& HeadlessViewer::result() {
  const std::optional<Result>& result = state().result;
  if (!result) throw std::runtime_error("no frame is shown: " + state().problem);
  return *result;
}

}  // namespace fourcorner::test
