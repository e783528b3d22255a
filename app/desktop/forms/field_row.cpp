#include "desktop/forms/field_row.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QSlider>
#include <QToolButton>

#include "desktop/dialogs/file_dialogs.hpp"
#include "desktop/forms/number_box.hpp"
#include "desktop/theme.hpp"

namespace fourcorner::app::desktop {
namespace {

using Kind = viewer::Field::Kind;

constexpr int slider_steps = 1000;

/// "grid.per_cell" is "Per cell".
QString title_of(const std::string& key) {
  QString title = qt(key).section('.', -1).replace('_', ' ');
  return title.size() <= 3 && title != "low" && title != "arc"
             ? (title == "psf" || title == "na" ? title.toUpper() : title)
             : title.front().toUpper() + title.mid(1);
}

}  // namespace

FieldRow::FieldRow(viewer::Field field, viewer::Scale scale)
    : field_(std::move(field)), grid_(new QGridLayout(this)) {
  const bool is_heading = field_.kind == Kind::heading;
  grid_->setContentsMargins(0, is_heading ? 14 : 4, 0, 2);
  grid_->setVerticalSpacing(3);
  grid_->setColumnStretch(0, 2);
  grid_->setColumnStretch(1, 3);
  QLabel* const title = make_label(title_of(field_.key), is_heading ? inks::notch : inks::text);
  title->setToolTip(qt(field_.key));
  grid_->addWidget(title, 0, 0);
  switch (field_.kind) {
    case Kind::heading: title->setFont(QFont(font().family(), -1, QFont::Bold)); break;
    case Kind::number:
    case Kind::integer: add_number(scale, 0); break;
    case Kind::flag: add_flag(); break;
    case Kind::choice: add_choice(field_.names); break;
    case Kind::number_or_word: {
      Names names = field_.names;
      names.emplace_back("a number");
      add_choice(names);
      if (field_.choice == std::ssize(field_.names)) add_number(scale, 1);
      break;
    }
    case Kind::several: add_flags(); break;
    case Kind::path:
    case Kind::text: add_text(); break;
  }
  if (!field_.help.empty())
    grid_->addWidget(make_label(qt(field_.help), inks::faint), grid_->rowCount(), 0, 1, 2);
  display(field_);
}

void FieldRow::display(const viewer::Field& field) {
  field_ = field;
  for (const auto& each : displays_) each();
}

void FieldRow::add_editor(QWidget* editor, int row) {
  editor->setObjectName(qt(field_.key) + (row == 0 ? "" : " number"));
  editor->setAccessibleName(title_of(field_.key));
  editor->setAccessibleDescription(qt(field_.help));
  grid_->addWidget(editor, row, 1);
}

void FieldRow::set_number(double number) {
  viewer::Field changed = field_;
  changed.number = std::clamp(number, field_.limits.min, field_.limits.max);
  Q_EMIT edited(changed);
}

void FieldRow::set_choice(int choice) {
  viewer::Field changed = field_;
  changed.choice = choice;
  Q_EMIT edited(changed);
}

void FieldRow::add_number(viewer::Scale scale, int row) {
  const bool is_whole = field_.kind == Kind::integer;
  auto* const box =
      new NumberBox(field_.limits.min, field_.limits.max, viewer::name_of(field_.unit), is_whole);
  add_editor(box, row);
  connect(box, &NumberBox::valueChanged, this, &FieldRow::set_number);
  displays_.emplace_back([=, this] { box->display(field_.number); });
  const auto other = viewer::other_unit(field_.unit, scale);
  if (other && !is_whole) {
    const auto [low, high] =
        std::minmax({other->from_own(field_.limits.min), other->from_own(field_.limits.max)});
    auto* const twin = new NumberBox(low, high, other->name);
    twin->setObjectName(qt(field_.key + " in " + other->name));
    grid_->addWidget(twin, ++row, 1);
    connect(twin, &NumberBox::valueChanged, this,
            [=, this](double number) { set_number(other->to_own(number)); });
    displays_.emplace_back([=, this] { twin->display(other->from_own(field_.number)); });
  }
  if (field_.knob()) add_slider(row + 1);
}

void FieldRow::add_slider(int row) {
  auto* const slider = new QSlider(Qt::Horizontal);
  slider->setObjectName(qt(field_.key + " slider"));
  slider->setRange(0, slider_steps);
  // The box serves the keyboard.
  slider->setFocusPolicy(Qt::NoFocus);
  slider->installEventFilter(this);
  grid_->addWidget(slider, row, 0, 1, 2);
  connect(slider, &QSlider::valueChanged, this,
          [this](int step) { set_number(field_.knob()->value_at(1.0 * step / slider_steps)); });
  displays_.emplace_back([=, this] {
    const QSignalBlocker quiet(slider);
    if (!slider->isSliderDown()) slider->setValue(qRound(field_.knob()->position() * slider_steps));
  });
}

bool FieldRow::eventFilter(QObject* editor, QEvent* event) {
  const QEvent::Type type = event->type();
  // A slider says that it is pressed only after its jump to the pointer.
  if (qobject_cast<QSlider*>(editor) != nullptr &&
      (type == QEvent::MouseButtonPress || type == QEvent::MouseButtonRelease))
    Q_EMIT held(type == QEvent::MouseButtonPress);
  // The wheel scrolls the form, rather than changing what passes under the pointer.
  if (type == QEvent::Wheel) event->ignore();
  return type == QEvent::Wheel;
}

void FieldRow::add_choice(const Names& names) {
  auto* const box = new QComboBox;
  for (const std::string_view name : names) box->addItem(qt(name));
  box->setFocusPolicy(Qt::TabFocus);
  box->installEventFilter(this);
  add_editor(box);
  connect(box, &QComboBox::activated, this, &FieldRow::set_choice);
  displays_.emplace_back([=, this] { box->setCurrentIndex(field_.choice); });
}

void FieldRow::add_flag() {
  auto* const box = new QCheckBox;
  box->setFocusPolicy(Qt::TabFocus);
  add_editor(box);
  connect(box, &QCheckBox::clicked, this, &FieldRow::set_choice);
  displays_.emplace_back([=, this] { box->setChecked(field_.choice != 0); });
}

void FieldRow::add_flags() {
  for (int bit = 0; bit < std::ssize(field_.names); ++bit) {
    auto* const box = new QCheckBox(qt(field_.names[bit]));
    box->setFocusPolicy(Qt::TabFocus);
    grid_->addWidget(box, bit, 1);
    connect(box, &QCheckBox::clicked, this, [=, this] { set_choice(field_.choice ^ (1 << bit)); });
    displays_.emplace_back([=, this] { box->setChecked((field_.choice >> bit & 1) != 0); });
  }
}

void FieldRow::add_text() {
  auto* const line = new QLineEdit;
  add_editor(line);
  const auto set_text = [this](const QString& text) {
    viewer::Field changed = field_;
    changed.text = text.toStdString();
    // A saved recipe would take a relative path from its own folder.
    if (changed.kind == Kind::path && !text.isEmpty())
      changed.text = std::filesystem::absolute(changed.text);
    Q_EMIT edited(changed);
  };
  connect(line, &QLineEdit::editingFinished, this, [=] {
    if (!line->isModified()) return;
    line->setModified(false);
    set_text(line->text());
  });
  displays_.emplace_back([=, this] { line->setText(qt(field_.text)); });
  if (field_.kind != Kind::path) return;
  auto* const browse = new QToolButton;
  browse->setText("Choose…");
  grid_->addWidget(browse, 1, 1, Qt::AlignRight);
  connect(browse, &QToolButton::clicked, this,
          [=, this] { ask_for_file(this, "Choose a file", "All files (*)", set_text); });
}

}  // namespace fourcorner::app::desktop
