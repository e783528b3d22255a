#pragma once

#include <QDoubleSpinBox>

namespace fourcorner::app::desktop {

/// Takes a number of any size, as in 0.25, 0,25 or 1e-5, and shows only the digits that it has.
class NumberBox final : public QDoubleSpinBox {
  Q_OBJECT

 public:
  NumberBox(double min, double max, const std::string& unit, bool is_whole = false);

  /// Shows the number without a signal. What is being typed stays unless the value has changed.
  void display(double number);

  QString textFromValue(double number) const override;
  double valueFromText(const QString& text) const override;
  QValidator::State validate(QString& text, int& cursor) const override;
  void stepBy(int steps) override;
  QSize minimumSizeHint() const override;
  QSize sizeHint() const override { return minimumSizeHint(); }

 private:
  bool event(QEvent* event) override;
  QString digits_of(QString text) const;
};

}  // namespace fourcorner::app::desktop
