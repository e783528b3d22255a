#pragma once

#include <fmt/format.h>

#include <QGuiApplication>
#include <QPainter>

#include "desktop/panes/pane.hpp"
#include "desktop/theme.hpp"
#include "viewer/show/pictures.hpp"

namespace fourcorner::app::desktop {

class PicturePane final : public Pane {
  Q_OBJECT

 public:
  enum class Content { input, result, wipe, removed };

  PicturePane(Content content, const Showing& showing, Document& document, viewer::View& view)
      : Pane(titles.at(static_cast<std::size_t>(content)), showing, document, view),
        content_(content) {}

  /// Makes the next drag draw the region, as any drag with Shift does.
  void await_region(bool awaits) { awaits_region_ = awaits; }

  /// Returns where the middle of that pixel is in the widget.
  cv::Point2d place_of(cv::Point2d pixel) const {
    const cv::Size2d size = result().input.image.size();
    return viewport().to_window({(pixel.x + 0.5) / size.width, (pixel.y + 0.5) / size.height});
  }

 Q_SIGNALS:
  void region_drawn();

 private:
  static constexpr std::array titles{"Input", "Result", "Wipe", "Removed"};

  cv::Size2d shape() const override { return viewer::shape_of(result().input); }

  std::string remark() const override {
    std::string zoom =
        fmt::format("{:.0f}%", 100 * viewport(devicePixelRatioF()).whole().height / shape().height);
    switch (content_) {
      case Content::input: return zoom + "   " + viewer::describe_type(result().input);
      case Content::wipe: return zoom + "   The input is on the left, and the result on the right";
      case Content::removed:
        return fmt::format("{}   The input minus the result; black to white is ±{:.3g}", zoom,
                           showing_.scene->removed_reach);
      default: return zoom;
    }
  }

  std::string readout(cv::Point2d pointer) const override {
    return viewer::describe_pixel(result(), pixel_at(pointer));
  }

  cv::Mat4b render(const viewer::Viewport& pixels) override {
    const Scene& scene = *showing_.scene;
    const cv::Rect visible = pixels.visible();
    if (content_ == Content::removed) {
      const int depth = std::max(result().filtered.depth(), CV_32F);
      return viewer::picture_of(
          viewer::difference_of(scene.input.resampled(pixels.whole(), visible, depth),
                                scene.filtered.resampled(pixels.whole(), visible, depth)),
          {-scene.removed_reach, scene.removed_reach});
    }
    ValueRange range = showing_.range;
    if (result().info.zero_is_white) std::swap(range.low, range.high);
    const auto picture_of = [&](const viewer::Pyramid& pyramid) {
      return viewer::picture_of(pyramid.resampled(pixels.whole(), visible), range);
    };
    if (content_ == Content::input) return picture_of(scene.input);
    cv::Mat4b picture = picture_of(scene.filtered);
    if (showing_.features) viewer::draw_features(result(), pixels, devicePixelRatioF(), picture);
    const cv::Rect before(0, 0, cvRound(wipe_ * visible.width), visible.height);
    if (content_ == Content::wipe && !before.empty())
      picture_of(scene.input)(before).copyTo(picture(before));
    return picture;
  }

  void mark(QPainter& painter) const override {
    mark_region(painter);
    if (content_ == Content::input) return;
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(inks::found, 1.5));
    for (const PrintScreen& screen : result().screens)
      painter.drawRect(box_of(screen.box).adjusted(1, 1, -1, -1));
    if (content_ == Content::wipe) mark_wipe(painter);
    std::vector<viewer::Remark> findings = viewer::findings_of(result(), showing_.scale);
    for (viewer::Remark& each : viewer::motion_of(result(), showing_.features))
      findings.push_back(std::move(each));
    // Findings from the earlier settings would mislead.
    if (!showing_.activity.empty()) findings = {{showing_.activity, true}};
    draw_findings(painter, findings);
  }

  Drag drag_from(cv::Point2d pointer) override {
    if (awaits_region_ || QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)) {
      return [this, first = cv::Rect(pixel_at(pointer), cv::Size(1, 1))](cv::Point2d at) {
        new_region_ = first | cv::Rect(pixel_at(at), cv::Size(1, 1));
      };
    }
    if (!holds_wipe(pointer)) return nullptr;
    Drag wipe = [this](cv::Point2d at) {
      const cv::Rect shown = viewport().visible();
      wipe_ = std::clamp((at.x - shown.x) / std::max(shown.width, 1), 0.0, 1.0);
      redraw();
    };
    wipe(pointer);
    return wipe;
  }

  Qt::CursorShape cursor_at(cv::Point2d pointer) const override {
    if (awaits_region_) return Qt::CrossCursor;
    if (holds_wipe(pointer)) return Qt::SplitHCursor;
    return view_.zoom > 1 ? Qt::OpenHandCursor : Qt::ArrowCursor;
  }

  void end_drag() override {
    const std::optional<cv::Rect> box = std::exchange(new_region_, std::nullopt);
    if (!box) return;
    document_.edit([&](viewer::Recipe& recipe) {
      Options options = recipe.with_all_filters();
      options.region = {box->x, box->y, box->width, box->height};
      recipe.change(options);
    });
    Q_EMIT region_drawn();
  }

  cv::Point pixel_at(cv::Point2d pointer) const {
    const cv::Mat& image = result().input.image;
    const cv::Point2d point = viewport().to_picture(pointer);
    return {std::clamp(cvFloor(point.x * image.cols), 0, image.cols - 1),
            std::clamp(cvFloor(point.y * image.rows), 0, image.rows - 1)};
  }

  QRectF box_of(cv::Rect pixels) const {
    const cv::Point2d half(0.5, 0.5);
    return {qt(place_of(cv::Point2d(pixels.tl()) - half)),
            qt(place_of(cv::Point2d(pixels.br()) - half))};
  }

  double wipe_x() const { return viewport().visible().x + wipe_ * viewport().visible().width; }

  bool holds_wipe(cv::Point2d pointer) const {
    return content_ == Content::wipe &&
           (view_.zoom == 1 || std::abs(pointer.x - wipe_x()) < click_reach);
  }

  void mark_region(QPainter& painter) const {
    const Region region = document_.recipe().with_all_filters().region;
    if (!new_region_ && region.whole()) return;
    const QRectF box =
        box_of(new_region_.value_or(cv::Rect(region.x, region.y, region.width, region.height)));
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(inks::backdrop, 1.5), QPen(inks::text, 1.5, Qt::DashLine)}) {
      painter.setPen(pen);
      painter.drawRect(box);
    }
  }

  void mark_wipe(QPainter& painter) const {
    const QRectF shown = qt(cv::Rect2d(viewport().visible()));
    const QPointF handle(wipe_x(), shown.center().y());
    painter.setPen(QPen(inks::text, 2));
    painter.drawLine(QLineF(handle.x(), shown.top(), handle.x(), shown.bottom()));
    painter.setBrush(inks::text);
    painter.drawEllipse(handle, 12, 12);
    painter.setPen(Qt::NoPen);
    painter.setBrush(inks::backdrop);
    for (const double side : {-1, 1})
      painter.drawPolygon(
          QPolygonF({{9 * side, 0}, {3 * side, 5}, {3 * side, -5}}).translated(handle));
  }

  Content content_;
  double wipe_ = 0.5;  ///< The line lies at this share of the visible width.
  bool awaits_region_ = false;
  std::optional<cv::Rect> new_region_;
};

}  // namespace fourcorner::app::desktop
