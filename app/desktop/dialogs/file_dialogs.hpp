#pragma once

// Each function opens a dialog and returns at once. It calls `then` only if a path is chosen.

#include <QWidget>
#include <functional>

namespace fourcorner::app::desktop {

using OnPath = std::function<void(const QString& path)>;

void ask_for_file(QWidget* parent, const QString& title, const QString& filters, const OnPath& then,
                  const QString& folder = {});
void ask_for_folder(QWidget* parent, const QString& title, const OnPath& then);
/// Each filter names its usual extension first. A name with none of their extensions gets that of
/// the chosen filter.
void ask_where_to_save(QWidget* parent, const QString& title, const QString& suggestion,
                       const QStringList& filters, const OnPath& then);

}  // namespace fourcorner::app::desktop
