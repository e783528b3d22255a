#pragma once

#include <QLabel>
#include <QStatusBar>

#include "viewer/session.hpp"

namespace fourcorner::app::desktop {

/// What is under the pointer, notices, and the pace at which frames reach the screen.
class StatusLine : public QStatusBar {
  Q_OBJECT

 public:
  StatusLine();

  void display(const viewer::Status& status);
  void on_drawn(viewer::Meter::Clock::time_point start);
  void set_readout(const QString& readout) { readout_->setText(readout); }
  void tell(const QString& notice) { showMessage(notice, 6000); }

 private:
  void timerEvent(QTimerEvent* event) override;

  viewer::Status status_;
  viewer::Meter meter_;
  bool is_undrawn_ = false;
  QLabel* readout_;
  QLabel* pace_;
};

}  // namespace fourcorner::app::desktop
