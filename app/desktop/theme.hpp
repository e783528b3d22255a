#pragma once

#include <QColor>
#include <QLabel>
#include <string>

namespace fourcorner::app::desktop {

namespace inks {
inline constexpr QColor backdrop(0x16, 0x18, 0x1c);
inline constexpr QColor text(0xe6, 0xe8, 0xec);
inline constexpr QColor faint(0xa0, 0xa7, 0xb2);
inline constexpr QColor accent(0x2f, 0x6f, 0xd0);
inline constexpr QColor notch(0x6c, 0xc8, 0xff);
inline constexpr QColor peak(0xfc, 0xd3, 0x4d);
inline constexpr QColor found(0x5e, 0xea, 0xb0);
inline constexpr QColor problem(0xff, 0x8f, 0x85);
}  // namespace inks

/// Makes the theme dark, so that the pictures are the brightest thing on the screen.
void apply_theme();

inline QString qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// The label wraps, and takes its text as it is, never as markup.
QLabel* make_label(const QString& text = {}, QColor ink = inks::text);

}  // namespace fourcorner::app::desktop
