#pragma once

#include <QAction>
#include <QVBoxLayout>
#include <QWidget>

namespace fourcorner::app::desktop {

/// What the window offers while nothing is open.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage();

  /// A button for the action, with its status tip beside it.
  void offer(QAction* action);
  void list_recent(const QList<QAction*>& actions);

 private:
  QGridLayout* offers_;
  QWidget* recent_;
};

}  // namespace fourcorner::app::desktop
