#pragma once

#include <QCheckBox>

#include "desktop/forms/number_box.hpp"
#include "desktop/scene.hpp"

namespace fourcorner::app::desktop {

/// The frame's values, and which of them are shown as black and white. Changing those locks them.
class HistogramPanel : public QWidget {
  Q_OBJECT

 public:
  HistogramPanel();

  /// `scene` may be null.
  void display(const Scene* scene);
  ValueRange range() const { return range_; }
  void unlock() { lock_->setChecked(false); }

 Q_SIGNALS:
  void range_changed();

 private:
  class Plot;

  void lock_at(ValueRange range);
  void refresh();

  Histogram histogram_{{0, 255}};
  ValueRange automatic_{0, 255};
  ValueRange range_{0, 255};
  QWidget* plot_;
  NumberBox* black_;
  NumberBox* white_;
  QCheckBox* lock_;
};

}  // namespace fourcorner::app::desktop
