#include "desktop/panes/pane_grid.hpp"

#include <QPainter>

#include "desktop/theme.hpp"
#include "viewer/show/pictures.hpp"

namespace fourcorner::app::desktop {
namespace {

constexpr int gap = 10;
constexpr int caption = Pane::caption_height;

/// Places the input, the result and the spectrum. The result is the largest of the three.
std::array<QRect, 3> three_cells(QSize area, double aspect) {
  const int tallest = area.height() - caption;
  const int column =
      std::min(qRound((tallest - caption - gap) / (1 + 1 / aspect)), area.width() * 3 / 8);
  const int beside = std::min(area.width() - column - gap, qRound(tallest * aspect));
  const int row = std::min(qRound((area.width() - gap) / (1 + aspect)), tallest * 2 / 5);
  const int above = std::min(area.width(), qRound((tallest - caption - gap - row) * aspect));
  if (above > beside) {
    const int result = qRound(above / aspect) + caption;
    const int top = (area.height() - result - gap - row - caption) / 2;
    const int input = qRound(row * aspect);
    const int left = (area.width() - input - gap - row) / 2;
    return {{{left, top + result + gap, input, row + caption},
             {0, top, area.width(), result},
             {left + input + gap, top + result + gap, row, row + caption}}};
  }
  const int input = qRound(column / aspect) + caption;
  const int top = (area.height() - input - gap - column - caption) / 2;
  const int left = (area.width() - column - gap - beside) / 2;
  return {{{left, top, column, input},
           {left + column + gap, 0, beside, area.height()},
           {left, top + input + gap, column, column + caption}}};
}

}  // namespace

PaneGrid::PaneGrid(Document& document) {
  setMinimumSize(240, 180);
  setFocusPolicy(Qt::ClickFocus);
  using Content = PicturePane::Content;
  for (const Content content : {Content::input, Content::result, Content::wipe, Content::removed}) {
    auto* const picture = new PicturePane(content, showing_, document, picture_view_);
    connect(picture, &PicturePane::region_drawn, this, &PaneGrid::region_drawn);
    panes_.push_back(picture);
  }
  auto* const spectrum = new SpectrumPane(showing_, document, spectrum_view_);
  connect(spectrum, &SpectrumPane::notch_chosen, this, &PaneGrid::notch_chosen);
  panes_.insert(panes_.begin() + 2, spectrum);
  for (Pane* each : panes_) {
    each->setParent(this);
    connect(each, &Pane::pointed, this, &PaneGrid::pointed);
    connect(each, &Pane::drawn, this, &PaneGrid::drawn);
    connect(each, &Pane::view_changed, this, &PaneGrid::update_all);
  }
}

double PaneGrid::aspect() const {
  return showing_.scene
             ? std::clamp(viewer::shape_of(showing_.scene->result->input).aspectRatio(), 0.4, 8.0)
             : 0;
}

void PaneGrid::display(const Showing& showing) {
  const double aspect_before = aspect();
  const Showing before = std::exchange(showing_, showing);
  if (aspect() != aspect_before) arrange();
  if (before.activity != showing.activity || before.scale != showing.scale) update_all();
  if (before.scene == showing.scene && before.range == showing.range &&
      before.features == showing.features && before.kernel_gain.data == showing.kernel_gain.data)
    return;
  for (Pane* each : panes_) each->redraw();
}

void PaneGrid::set_layout(Layout layout) {
  layout_ = layout;
  arrange();
}

void PaneGrid::zoom(int steps) {
  const auto pointed_at = std::ranges::find_if(
      panes_, [](const Pane* each) { return each->isVisible() && each->underMouse(); });
  (pointed_at != panes_.end() ? **pointed_at
                              : pane(layout_ == Layout::all ? Layout::result : layout_))
      .zoom(steps);
}

void PaneGrid::fit() {
  picture_view_ = spectrum_view_ = {};
  update_all();
}

/// Updating a widget leaves out its opaque children.
void PaneGrid::update_all() {
  update();
  for (Pane* each : panes_) each->update();
}

void PaneGrid::await_region(bool awaits) {
  for (PicturePane* each : findChildren<PicturePane*>()) each->await_region(awaits);
}

void PaneGrid::arrange() {
  const QRect area = rect().adjusted(gap, gap / 2, -gap, -gap);
  std::map<const Pane*, QRect> cells;
  if (showing_.scene && layout_ != Layout::all) cells[&pane(layout_)] = area;
  if (showing_.scene && layout_ == Layout::all) {
    for (std::size_t i = 0; const QRect& cell : three_cells(area.size(), aspect()))
      cells[panes_[i++]] = cell.translated(area.topLeft());
  }
  for (Pane* each : panes_) {
    if (cells.contains(each)) each->setGeometry(cells[each]);
    if (!cells.contains(each) && each->hasFocus()) setFocus();
    each->setVisible(cells.contains(each));
  }
  update();
}

void PaneGrid::resizeEvent(QResizeEvent* /*event*/) { arrange(); }

void PaneGrid::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), inks::backdrop);
  painter.setPen(inks::faint);
  if (!showing_.scene) painter.drawText(rect(), Qt::AlignCenter, qt(showing_.activity));
}

}  // namespace fourcorner::app::desktop
