#pragma once

#include "desktop/panes/pane.hpp"

namespace fourcorner::app::desktop {

class PicturePane final : public Pane {
  Q_OBJECT

 public:
  enum class Content { input, result, wipe, removed };

  PicturePane(Content content, const Showing& showing, Document& document, viewer::View& view);

  /// Makes the next drag draw the region, as any drag with Shift does.
  void await_region(bool awaits) { awaits_region_ = awaits; }
  /// Where the middle of that pixel is in the widget.
  cv::Point2d place_of(cv::Point2d pixel) const;

 Q_SIGNALS:
  void region_drawn();

 private:
  cv::Size2d shape() const override;
  std::string remark() const override;
  std::string readout(cv::Point2d pointer) const override;
  cv::Mat4b render(const viewer::Viewport& pixels) override;
  void mark(QPainter& painter) const override;
  Drag drag_from(cv::Point2d pointer) override;
  Qt::CursorShape cursor_at(cv::Point2d pointer) const override;
  void end_drag() override;

  cv::Point pixel_at(cv::Point2d pointer) const;
  QRectF box_of(cv::Rect pixels) const;
  double wipe_x() const;
  bool holds_wipe(cv::Point2d pointer) const;
  void mark_region(QPainter& painter) const;
  void mark_wipe(QPainter& painter) const;

  Content content_;
  double wipe_ = 0.5;  ///< Across what is visible.
  bool awaits_region_ = false;
  std::optional<cv::Rect> new_region_;
};

}  // namespace fourcorner::app::desktop
