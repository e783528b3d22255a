#pragma once

#include <QAction>
#include <QApplication>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>
#include <QWidget>

#include "desktop/theme.hpp"

namespace fourcorner::app::desktop {

/// What the window offers while nothing is open.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage() : offers_(new QGridLayout), recent_(new QWidget) {
    setAutoFillBackground(true);
    QPalette dark = palette();
    dark.setColor(QPalette::Window, inks::backdrop);
    setPalette(dark);
    auto* const icon = new QLabel;
    icon->setPixmap(QApplication::windowIcon().pixmap({64, 64}, devicePixelRatioF()));
    auto* const name = new QLabel("fourcorner");
    name->setFont(QFont(font().family(), 2 * font().pointSize() + 4));
    auto* const heading = new QHBoxLayout;
    heading->setSpacing(14);
    heading->addWidget(icon);
    heading->addWidget(name, 1);

    auto* const column = new QVBoxLayout;
    column->setSpacing(14);
    column->addStretch(2);
    column->addLayout(heading);
    column->addWidget(
        make_label("Open something, or drop it here. Then choose a job from the list."));
    column->addLayout(offers_);
    column->addWidget(recent_);
    column->addStretch(3);
    offers_->setVerticalSpacing(8);
    auto* const row = new QHBoxLayout(this);
    row->addStretch();
    row->addLayout(column);
    row->addStretch();
    auto* const list = new QVBoxLayout(recent_);
    list->setContentsMargins({});
    list->setSpacing(0);
    list->addWidget(make_label("Recent", inks::faint));
  }

  /// Adds a button for the action, with its status tip beside it.
  void offer(QAction* action) {
    auto* const button = new QPushButton(action->text().remove('&'));
    button->setMinimumSize(150, 32);
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QLabel* const explanation = make_label(action->statusTip(), inks::faint);
    explanation->setWordWrap(false);
    const int row = offers_->rowCount();
    offers_->addWidget(button, row, 0);
    offers_->addWidget(explanation, row, 1);
  }

  void list_recent(const QList<QAction*>& actions) {
    constexpr int most = 6;
    for (QToolButton* each : recent_->findChildren<QToolButton*>()) {
      each->hide();
      each->deleteLater();
    }
    for (QAction* action : actions.first(std::min<qsizetype>(actions.size(), most))) {
      auto* const button = new QToolButton;
      button->setAutoRaise(true);
      button->setText(action->text());
      connect(button, &QToolButton::clicked, action, &QAction::trigger);
      recent_->layout()->addWidget(button);
    }
    recent_->setVisible(!actions.isEmpty());
  }

 private:
  QGridLayout* offers_;
  QWidget* recent_;
};

}  // namespace fourcorner::app::desktop
