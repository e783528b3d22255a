#pragma once

#include <QGridLayout>
#include <QWidget>

#include "viewer/edit/fields.hpp"
#include "viewer/show/units.hpp"

namespace fourcorner::app::desktop {

/// One key of a form: its name, what edits it, and its help. The editor is named by the key.
class FieldRow : public QWidget {
  Q_OBJECT

 public:
  FieldRow(viewer::Field field, viewer::Scale scale);

  const viewer::Field& field() const { return field_; }
  /// Shows the value of a field with the same key.
  void display(const viewer::Field& field);

 Q_SIGNALS:
  void edited(const fourcorner::app::viewer::Field& field);
  /// Tells that the user has grabbed a slider, or let it go.
  void held(bool is_held);

 private:
  void add_editor(QWidget* editor, int row = 0);
  void add_number(viewer::Scale scale, int row);
  void add_slider(int row);
  void add_choice(const Names& names);
  void add_flag();
  void add_flags();
  void add_text();
  void set_number(double number);
  void set_choice(int choice);
  bool eventFilter(QObject* editor, QEvent* event) override;

  viewer::Field field_;
  QGridLayout* grid_;
  std::vector<std::function<void()>> displays_;
};

}  // namespace fourcorner::app::desktop
