#pragma once

#include <fmt/format.h>

#include <QLabel>
#include <QStatusBar>
#include <QTimer>

#include "desktop/theme.hpp"
#include "viewer/session.hpp"

namespace fourcorner::app::desktop {

/// What is under the pointer, notices, and the pace at which frames reach the screen.
class StatusLine : public QStatusBar {
  Q_OBJECT

 public:
  StatusLine() : readout_(make_label()), pace_(make_label({}, inks::faint)) {
    readout_->setObjectName("readout");
    pace_->setObjectName("pace");
    for (QLabel* each : {readout_, pace_}) each->setWordWrap(false);
    readout_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addWidget(readout_, 1);
    addPermanentWidget(pace_);
    // The numbers could not be read if they changed any faster.
    startTimer(std::chrono::milliseconds(400));
  }

  void display(const viewer::Status& status) {
    is_undrawn_ = status.result && (is_undrawn_ || status.result != status_.result);
    status_ = status;
  }

  void on_drawn(viewer::Meter::Clock::time_point start) {
    if (!std::exchange(is_undrawn_, false)) return;
    // By then the other panes are drawn too, and all is on the screen.
    QTimer::singleShot(
        0, this,
        [this, start, times = status_.times, captured = status_.result->input.captured]() mutable {
          const Clock::time_point now = Clock::now();
          times.draw = std::chrono::duration<double>(now - start).count();
          times.latency = std::chrono::duration<double>(now - captured).count();
          meter_.add(times, now);
        });
  }

  void set_readout(const QString& readout) { readout_->setText(readout); }
  void tell(const QString& notice) { showMessage(notice, 6000); }

 private:
  using Clock = viewer::Meter::Clock;

  void timerEvent(QTimerEvent* /*event*/) override {
    const viewer::Pace pace = meter_.pace(Clock::now());
    std::string words;
    if (status_.playing) {
      words = fmt::format("{:.1f} frames/s   latency {:.0f} ms   ", pace.frames_a_second,
                          1e3 * pace.median.latency);
    } else if (status_.result) {
      words = fmt::format("{:.0f} ms   ", 1e3 * status_.times.process);
    }
    if (status_.place.info.live) words += fmt::format("{} dropped   ", status_.dropped);
    pace_->setText(qt(words + status_.backend));
    pace_->setToolTip(qt(fmt::format(
        "Read {:.1f} ms, process {:.1f} ms, draw {:.1f} ms. "
        "The slowest 1% have a latency of {:.0f} ms.{}",
        1e3 * pace.median.read, 1e3 * pace.median.process, 1e3 * pace.median.draw,
        1e3 * pace.slowest_latency,
        status_.fallback_reason.empty() ? ""
                                        : "\nUsing the CPU: " + status_.fallback_reason + ".")));
  }

  viewer::Status status_;
  viewer::Meter meter_;
  bool is_undrawn_ = false;
  QLabel* readout_;
  QLabel* pace_;
};

}  // namespace fourcorner::app::desktop
