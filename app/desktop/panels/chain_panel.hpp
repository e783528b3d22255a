#pragma once

#include <QListWidget>
#include <QPushButton>

#include "desktop/forms/form.hpp"

namespace fourcorner::app::desktop {

/// The list of filters, above the form of the selected one.
class ChainPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ChainPanel(Document& document);

  Form& form() const { return *form_; }

 private:
  QPushButton* make_add_button();
  QPushButton* make_button(const QString& text, const std::function<void(viewer::Recipe&)>& change);
  void follow_recipe();

  Document& document_;
  QListWidget* list_;
  QPushButton* up_;
  QPushButton* down_;
  QPushButton* remove_;
  Form* form_;
};

}  // namespace fourcorner::app::desktop
