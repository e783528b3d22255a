#include "desktop/forms/form.hpp"

#include <QApplication>

#include "desktop/theme.hpp"
#include "for_app/settings.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::app::desktop {
namespace {

using viewer::Field;
using viewer::Recipe;

bool takes_same_row(const Field& a, const Field& b) {
  return a.key == b.key && a.kind == b.kind && a.help == b.help &&
         (a.kind != Field::Kind::number_or_word || a.choice == b.choice);
}

}  // namespace

Form::Form(Document& document, Of of)
    : document_(document),
      of_(of),
      problem_(make_label({}, inks::problem)),
      introduction_(make_label()),
      list_(new QVBoxLayout) {
  auto* const page = new QWidget;
  auto* const column = new QVBoxLayout(page);
  column->setContentsMargins(8, 4, 8, 8);
  column->addWidget(introduction_);
  column->addLayout(list_);
  column->addStretch();
  list_->setSpacing(2);
  auto* const area = new QScrollArea;
  area->setWidget(page);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  auto* const all = new QVBoxLayout(this);
  all->setContentsMargins({});
  problem_->setObjectName("form problem");
  problem_->setMargin(8);
  all->addWidget(area, 1);
  all->addWidget(problem_);
  connect(&document, &Document::changed, this, &Form::follow_recipe);
  follow_recipe();
}

void Form::set_scale(viewer::Scale scale) {
  if (std::exchange(scale_, scale) == scale || of_ == Of::settings) return;
  for (FieldRow* row : std::exchange(rows_, {})) {
    row->hide();
    row->deleteLater();
  }
  display({});
}

void Form::follow_recipe() {
  const Recipe& recipe = document_.recipe();
  const viewer::Subject subject = of_ == Of::settings ? viewer::Subject() : recipe.selected_index();
  if (followed_ == recipe.with_all_filters() && subject_ == subject) return;
  followed_ = draft_ = recipe.with_all_filters();
  subject_ = subject;
  display({});
}

void Form::take(const Field& field) {
  std::string problem;
  try {
    viewer::set_field(draft_, subject_, field);
    problem = document_.edit([&](Recipe& recipe) { recipe.change(draft_); });
  } catch (const SettingsError& error) {
    problem = field.key + ": " + error.problem();
  }
  display(problem);
}

void Form::display(const std::string& problem) {
  problem_->setText(qt("Not applied yet. " + problem));
  problem_->setVisible(!problem.empty());
  const bool lacks_filter = subject_ && *subject_ >= draft_.filters.size();
  introduction_->setVisible(subject_.has_value());
  if (subject_) {
    introduction_->setText(lacks_filter
                               ? "Add a filter, select one, or click a peak in the spectrum."
                               : qt(filter::descriptor_of(draft_.filters[*subject_]).help));
  }
  add_rows(lacks_filter ? std::vector<Field>() : viewer::fields_of(draft_, subject_));
}

/// Rows that still fit stay, and so do the focus and a slider that is held.
void Form::add_rows(const std::vector<Field>& fields) {
  std::vector<FieldRow*> before = std::exchange(rows_, {});
  for (const Field& field : fields) {
    const auto kept = std::ranges::find_if(
        before, [&](const FieldRow* row) { return takes_same_row(row->field(), field); });
    if (kept != before.end()) {
      rows_.emplace_back(*kept)->display(field);
      before.erase(kept);
    } else {
      FieldRow* const row = rows_.emplace_back(new FieldRow(field, scale_));
      connect(row, &FieldRow::edited, this, &Form::take);
      connect(row, &FieldRow::held, this, [this](bool is_held) {
        document_.edit(is_held ? &Recipe::begin_gesture : &Recipe::end_gesture);
      });
    }
    const int place = static_cast<int>(rows_.size()) - 1;
    if (list_->indexOf(rows_.back()) == place) continue;
    list_->removeWidget(rows_.back());
    list_->insertWidget(place, rows_.back());
  }
  for (FieldRow* row : before) {
    // Losing the focus would commit what is half typed, and pass the focus on to any other box.
    row->disconnect(this);
    if (row->isAncestorOf(QApplication::focusWidget())) QApplication::focusWidget()->clearFocus();
    row->hide();
    row->deleteLater();
  }
  QWidget* last = nullptr;
  for (const FieldRow* row : rows_) {
    for (QWidget* each : row->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
      if (each->focusPolicy() == Qt::NoFocus) continue;
      if (last != nullptr) setTabOrder(last, each);
      last = each;
    }
  }
}

}  // namespace fourcorner::app::desktop
