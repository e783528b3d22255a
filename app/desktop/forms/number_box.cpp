#include "desktop/forms/number_box.hpp"

#include <QEvent>
#include <QRegularExpression>
#include <cmath>

#include "desktop/theme.hpp"

namespace fourcorner::app::desktop {

NumberBox::NumberBox(double min, double max, const std::string& unit, bool is_whole) {
  setDecimals(is_whole ? 0 : 40);
  setRange(min, max);
  if (!unit.empty()) setSuffix((unit == "°" ? "" : " ") + qt(unit));
  setKeyboardTracking(false);
  setCorrectionMode(CorrectToNearestValue);
  setFocusPolicy(Qt::StrongFocus);
}

void NumberBox::display(double number) {
  const QSignalBlocker quiet(this);
  if (number != value()) setValue(number);
}

QString NumberBox::textFromValue(double number) const {
  return QString::number(number, 'g', decimals() == 0 ? 10 : 5);
}

QString NumberBox::digits_of(QString text) const {
  if (text.endsWith(suffix())) text.chop(suffix().size());
  return text.trimmed().replace(',', '.');
}

double NumberBox::valueFromText(const QString& text) const {
  bool is_number = false;
  const double typed = digits_of(text).toDouble(&is_number);
  // Leaving the box must not round its value to what is shown.
  if (!is_number || digits_of(text) == textFromValue(value())) return value();
  return std::clamp(decimals() == 0 ? std::round(typed) : typed, minimum(), maximum());
}

QValidator::State NumberBox::validate(QString& text, int& /*cursor*/) const {
  static const QRegularExpression plausible("^[-+]?[0-9]*\\.?[0-9]*([eE][-+]?[0-9]*)?$");
  if (!plausible.match(digits_of(text)).hasMatch()) return QValidator::Invalid;
  bool is_number = false;
  digits_of(text).toDouble(&is_number);
  return is_number ? QValidator::Acceptable : QValidator::Intermediate;
}

/// A step changes the second digit.
void NumberBox::stepBy(int steps) {
  const double size = value() == 0 ? std::min(maximum(), 10.0) : std::abs(value());
  const double step = std::pow(10, std::floor(std::log10(size)) - 1);
  setSingleStep(decimals() == 0 || suffix() == "°" ? 1 : step);
  QDoubleSpinBox::stepBy(steps);
  setValue(QString::number(value(), 'g', 12).toDouble());
}

QSize NumberBox::minimumSizeHint() const {
  return {fontMetrics().horizontalAdvance("0.00000" + suffix()) + 28,
          QDoubleSpinBox::minimumSizeHint().height()};
}

bool NumberBox::event(QEvent* event) {
  // The wheel is for the form, unless this box has been chosen.
  if (event->type() != QEvent::Wheel || hasFocus()) return QDoubleSpinBox::event(event);
  event->ignore();
  return false;
}

}  // namespace fourcorner::app::desktop
