#pragma once

#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

#include "desktop/document.hpp"
#include "desktop/theme.hpp"
#include "for_app/settings.hpp"

namespace fourcorner::app::desktop {

/// The presets, by title and description.
class JobList : public QListWidget {
  Q_OBJECT

 public:
  explicit JobList(Document& document) {
    setAccessibleName("Jobs");
    setItemDelegate(new TwoLines(this));
    setFocusPolicy(Qt::TabFocus);
    setFrameShape(QFrame::NoFrame);
    setMouseTracking(true);
    setResizeMode(Adjust);
    setWordWrap(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    // Cleaning comes before geometry and features.
    const auto rank = [](const settings::Preset& preset) {
      const auto lacks = [&](std::string_view key) {
        return preset.yaml.find(key) == std::string_view::npos;
      };
      return std::tuple(preset.name != "default", !preset.title().starts_with("Remove"),
                        lacks("\nfilters:"), lacks("\nalign:"), preset.title());
    };
    std::vector<settings::Preset> presets(settings::presets().begin(), settings::presets().end());
    std::ranges::sort(presets, {}, rank);
    for (const settings::Preset& preset : presets) {
      if (preset.name == "demo") continue;
      auto* const entry = new QListWidgetItem(qt(preset.title()), this);
      entry->setData(name_role, qt(preset.name));
      entry->setData(description_role, qt(preset.description()));
    }

    const auto choose = [&document](const QListWidgetItem* entry) {
      document.edit([&](viewer::Recipe& recipe) {
        recipe.choose_job(entry->data(name_role).toString().toStdString());
      });
    };
    connect(this, &QListWidget::itemClicked, this, choose);
    connect(this, &QListWidget::itemActivated, this, choose);
    const auto follow = [this, &document] {
      for (int row = 0; row < count(); ++row)
        item(row)->setSelected(item(row)->data(name_role) == qt(document.recipe().job()));
    };
    connect(&document, &Document::changed, this, follow);
    follow();
  }

 private:
  static constexpr int name_role = Qt::UserRole;
  static constexpr int description_role = Qt::AccessibleDescriptionRole;

  class TwoLines final : public QStyledItemDelegate {
   public:
    explicit TwoLines(QListWidget* list) : QStyledItemDelegate(list), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
      const int width = list_->viewport()->width() - margins.left() - margins.right();
      const QRect words = option.fontMetrics.boundingRect({0, 0, width, 0}, Qt::TextWordWrap,
                                                          index.data(description_role).toString());
      return QSize(width, option.fontMetrics.height() + words.height()).grownBy(margins);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
      const bool is_chosen = option.state.testFlag(QStyle::State_Selected);
      painter->save();
      if (is_chosen || option.state.testAnyFlags(QStyle::State_MouseOver | QStyle::State_HasFocus))
        painter->fillRect(option.rect,
                          is_chosen ? inks::accent.darker(125) : option.palette.button().color());
      const QRect box = option.rect.marginsRemoved(margins);
      painter->setPen(is_chosen ? inks::text : inks::faint);
      painter->drawText(box.adjusted(0, option.fontMetrics.height(), 0, 0), Qt::TextWordWrap,
                        index.data(description_role).toString());
      QFont bold = option.font;
      bold.setBold(true);
      painter->setFont(bold);
      painter->setPen(inks::text);
      painter->drawText(box, Qt::AlignTop, index.data().toString());
      painter->restore();
    }

   private:
    static constexpr QMargins margins{8, 5, 8, 5};
    const QListWidget* list_;
  };
};

}  // namespace fourcorner::app::desktop
