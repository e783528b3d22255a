#pragma once

#include "desktop/session.hpp"
#include "support/program.hpp"

namespace fourcorner::test {

/// A viewer without a window, on the CPU, that saves into `folder`.
class HeadlessViewer {
 public:
  HeadlessViewer(const std::string& input, const std::string& folder, const std::string& yaml = "",
                 const std::string& settings_file = "");

  app::viewer::State& state() { return session_.state(); }
  app::viewer::Session& session() { return session_; }
  void press(int key) { session_.controls().on_key(key); }
  /// Runs the viewer until `condition` holds.
  bool until(const std::function<bool()>& condition);
  /// Presses a key, and waits for the frame that it brings.
  bool frame_after(int key);
  /// The frame on screen. Throws if there is none.
  const Result& result();

 private:
  app::viewer::Session session_;
};

}  // namespace fourcorner::test
