#pragma once

#include "support/program.hpp"
#include "viewer/session.hpp"

namespace fourcorner::test {

/// A viewer without a window, on the CPU, that saves into `folder`.
class HeadlessViewer {
 public:
  HeadlessViewer(const std::string& input, const std::string& folder, const std::string& yaml = "");

  app::viewer::Session& session() { return session_; }
  app::viewer::Player& player() { return session_.player(); }
  const app::viewer::Status& status() const { return session_.status(); }
  void set(const std::string& yaml);
  /// Runs the viewer until `condition` holds.
  bool until(const std::function<bool()>& condition);
  bool next_frame();
  /// Waits for the frame and the settings that were last asked for.
  bool settle();
  /// The frame on screen. Throws if there is none.
  const Result& result() const;

 private:
  app::viewer::Session session_;
};

}  // namespace fourcorner::test
