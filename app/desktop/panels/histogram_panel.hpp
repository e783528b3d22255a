#pragma once

#include <QCheckBox>
#include <QGridLayout>
#include <QMouseEvent>
#include <QPainter>

#include "desktop/forms/number_box.hpp"
#include "desktop/scene.hpp"
#include "desktop/theme.hpp"

namespace fourcorner::app::desktop {

/// The frame's values, and which of them are shown as black and white. Changing those locks them.
class HistogramPanel : public QWidget {
  Q_OBJECT

 public:
  HistogramPanel()
      : plot_(new Plot(*this)),
        black_(new NumberBox(-1e30, 1e30, "")),
        white_(new NumberBox(-1e30, 1e30, "")),
        lock_(new QCheckBox("Lock")) {
    for (const auto& [box, name] : {std::pair(black_, "black"), {white_, "white"}}) {
      box->setObjectName(name);
      box->setAccessibleName(name);
      box->setToolTip(QString("The value that is shown as ") + name);
    }
    lock_->setToolTip("Keeps black and white from frame to frame. They never change the result.");
    lock_->setFocusPolicy(Qt::TabFocus);
    auto* const grid = new QGridLayout(this);
    grid->setContentsMargins(8, 2, 8, 6);
    grid->addWidget(plot_, 0, 0, 1, 3);
    grid->addWidget(black_, 1, 0);
    grid->addWidget(lock_, 1, 1, Qt::AlignHCenter);
    grid->addWidget(white_, 1, 2);
    setMaximumHeight(150);
    connect(black_, &NumberBox::valueChanged, this, [this](double low) {
      lock_at({low, range_.high});
    });
    connect(white_, &NumberBox::valueChanged, this, [this](double high) {
      lock_at({range_.low, high});
    });
    connect(lock_, &QCheckBox::toggled, this, [this] {
      refresh();
      Q_EMIT range_changed();
    });
    refresh();
  }

  /// `scene` may be null.
  void display(const Scene* scene) {
    histogram_ = scene != nullptr ? scene->histogram : Histogram{histogram_.span};
    if (scene != nullptr) automatic_ = scene->range;
    refresh();
  }

  ValueRange range() const { return range_; }
  void unlock() { lock_->setChecked(false); }

 Q_SIGNALS:
  void range_changed();

 private:
  class Plot final : public QWidget {
   public:
    explicit Plot(HistogramPanel& panel) : panel_(panel) {
      setMinimumHeight(56);
      setCursor(Qt::SplitHCursor);
      setToolTip(
          "The input is grey and the result is blue. Drag the lines to set black and white.");
    }

   private:
    static constexpr double inset = 4;

    double x_of(double value) const {
      const ValueRange span = panel_.histogram_.span;
      return inset + std::clamp((value - span.low) / (span.high - span.low), 0.0, 1.0) *
                         (width() - 2 * inset);
    }

    /// Heights are square roots, so that a dark background does not flatten the rest.
    void draw_bars(QPainter& painter, const Histogram::Counts& counts, int most,
                   QColor color) const {
      const double step = (width() - 2 * inset) / static_cast<double>(counts.size());
      for (double left = inset; const int count : counts) {
        const int bar = qCeil(std::sqrt(1.0 * count / most) * (height() - 2));
        painter.fillRect(qRound(left), height() - bar, qRound(left + step) - qRound(left), bar,
                         color);
        left += step;
      }
    }

    void paintEvent(QPaintEvent* /*event*/) override {
      QPainter painter(this);
      painter.fillRect(rect(), inks::backdrop);
      const Histogram& histogram = panel_.histogram_;
      const int most =
          std::max({std::ranges::max(histogram.input), std::ranges::max(histogram.result), 1});
      draw_bars(painter, histogram.input, most, inks::faint.darker(140));
      draw_bars(painter, histogram.result, most, QColor(0x4a, 0x9c, 0xff, 0x90));
      painter.setPen(QPen(inks::peak, 2));
      for (const double value : {panel_.range_.low, panel_.range_.high})
        painter.drawLine(QLineF(x_of(value), 0, x_of(value), height()));
    }

    void mousePressEvent(QMouseEvent* event) override {
      holds_white_ = 2 * event->position().x() > x_of(panel_.range_.low) + x_of(panel_.range_.high);
      mouseMoveEvent(event);
    }

    void mouseMoveEvent(QMouseEvent* event) override {
      const double share =
          std::clamp((event->position().x() - inset) / (width() - 2 * inset), 0.0, 1.0);
      ValueRange range = panel_.range_;
      (holds_white_ ? range.high : range.low) =
          std::lerp(panel_.histogram_.span.low, panel_.histogram_.span.high, share);
      panel_.lock_at(range);
    }

    HistogramPanel& panel_;
    bool holds_white_ = false;
  };

  void lock_at(ValueRange range) {
    if (range.low < range.high) {
      range_ = range;
      lock_->setChecked(true);
    }
    refresh();
    Q_EMIT range_changed();
  }

  void refresh() {
    if (!lock_->isChecked()) range_ = automatic_;
    // A video's changing range must not overwrite what is being typed.
    for (const auto& [box, value] : {std::pair(black_, range_.low), {white_, range_.high}}) {
      if (lock_->isChecked() || !box->hasFocus()) box->display(value);
    }
    plot_->update();
  }

  Histogram histogram_{{0, 255}};
  ValueRange automatic_{0, 255};
  ValueRange range_{0, 255};
  QWidget* plot_;
  NumberBox* black_;
  NumberBox* white_;
  QCheckBox* lock_;
};

}  // namespace fourcorner::app::desktop
