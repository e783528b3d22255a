#include "desktop/panels/chain_panel.hpp"

#include <fmt/format.h>

#include <QMenu>

#include "desktop/theme.hpp"
#include "for_app/settings.hpp"

namespace fourcorner::app::desktop {
namespace {

using viewer::Recipe;

/// With its first two numbers of note, to tell it from others of its type.
QString summary_of(const Options& options, std::size_t index) {
  std::string summary(filter::descriptor_of(options.filters[index]).title);
  for (int shown = 0; const viewer::Field& field : viewer::fields_of(options, index)) {
    const bool is_place = field.unit == Unit::frequency_step;
    if ((field.knob() || is_place) && ++shown <= 2)
      summary += fmt::format("{} {} {:.4g}", shown == 1 ? ":" : ",",
                             field.key.substr(field.key.rfind('.') + 1), field.number);
  }
  return qt(summary);
}

}  // namespace

ChainPanel::ChainPanel(Document& document)
    : document_(document),
      list_(new QListWidget),
      up_(make_button("Up",
                      [](Recipe& recipe) {
                        recipe.move(recipe.selected_index(), recipe.selected_index() - 1);
                      })),
      down_(make_button("Down",
                        [](Recipe& recipe) {
                          recipe.move(recipe.selected_index(), recipe.selected_index() + 1);
                        })),
      remove_(
          make_button("Remove", [](Recipe& recipe) { recipe.remove(recipe.selected_index()); })),
      form_(new Form(document, Form::Of::selected_filter)) {
  list_->setObjectName("chain");
  list_->setAccessibleName("Filters, in the order that they apply");
  list_->setFocusPolicy(Qt::TabFocus);
  list_->setDragDropMode(QListWidget::InternalMove);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* const buttons = new QHBoxLayout;
  for (QPushButton* each : {make_add_button(), up_, down_, remove_}) {
    each->setFocusPolicy(Qt::TabFocus);
    each->setMinimumWidth(50);
    buttons->addWidget(each);
  }
  auto* const top = new QVBoxLayout;
  top->setContentsMargins(8, 8, 8, 0);
  top->addWidget(list_);
  top->addLayout(buttons);
  auto* const column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addLayout(top);
  column->addWidget(form_, 1);

  connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
    if (row >= 0) document_.edit([=](Recipe& recipe) { recipe.select(row); });
  });
  connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* entry) {
    document_.edit([&](Recipe& recipe) {
      recipe.switch_to(list_->row(entry), entry->checkState() == Qt::Checked);
    });
  });
  // The model counts the place before the row has left its own.
  connect(list_->model(), &QAbstractItemModel::rowsMoved, this,
          [this](const QModelIndex&, int from, int, const QModelIndex&, int before) {
            document_.edit(
                [=](Recipe& recipe) { recipe.move(from, before > from ? before - 1 : before); });
          });
  connect(&document, &Document::changed, this, &ChainPanel::follow_recipe);
  follow_recipe();
}

QPushButton* ChainPanel::make_button(const QString& text,
                                     const std::function<void(Recipe&)>& change) {
  auto* const button = new QPushButton(text);
  connect(button, &QPushButton::clicked, this, [=, this] { document_.edit(change); });
  return button;
}

QPushButton* ChainPanel::make_add_button() {
  auto* const button = new QPushButton("Add");
  auto* const menu = new QMenu(button);
  menu->setToolTipsVisible(true);
  for (const filter::Descriptor& each : filter::table()) {
    Filter filter = each.defaults;
    // Its default lies on the mean, which is not allowed.
    if (auto* const notch = filter.as<Notch>()) notch->fx = notch->fy = 0.25;
    menu->addAction(qt(each.title), this,
                    [=, this] { document_.edit([&](Recipe& recipe) { recipe.add(filter); }); })
        ->setToolTip(qt(each.help));
  }
  connect(button, &QPushButton::clicked, this,
          [=] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
  return button;
}

void ChainPanel::follow_recipe() {
  const Recipe& recipe = document_.recipe();
  const auto count = static_cast<int>(recipe.filters().size());
  const auto selected = static_cast<int>(recipe.selected_index());
  const QSignalBlocker quiet(list_);
  while (list_->count() > count) delete list_->item(list_->count() - 1);
  for (int row = 0; row < count; ++row) {
    if (row == list_->count()) list_->addItem("");
    list_->item(row)->setText(summary_of(recipe.with_all_filters(), row));
    list_->item(row)->setCheckState(recipe.is_on(row) ? Qt::Checked : Qt::Unchecked);
  }
  list_->setCurrentRow(selected < count ? selected : -1);
  list_->setFixedHeight(
      std::clamp(count, 3, 6) * std::max(list_->sizeHintForRow(0), fontMetrics().height() + 2) + 6);
  up_->setEnabled(selected > 0 && selected < count);
  down_->setEnabled(selected + 1 < count);
  remove_->setEnabled(selected < count);
}

}  // namespace fourcorner::app::desktop
