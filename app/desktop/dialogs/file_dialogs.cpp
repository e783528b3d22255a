#include "desktop/dialogs/file_dialogs.hpp"

#include <QFileDialog>
#include <QRegularExpression>

namespace fourcorner::app::desktop {
namespace {

QFileDialog* make_dialog(QWidget* parent, const QString& title, const OnPath& then) {
  auto* const dialog = new QFileDialog(parent, title);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  // The call is queued, so that the dialog has gone before another opens.
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, then, Qt::QueuedConnection);
  return dialog;
}

}  // namespace

void ask_for_file(QWidget* parent, const QString& title, const QString& filters, const OnPath& then,
                  const QString& folder) {
  QFileDialog* const dialog = make_dialog(parent, title, then);
  if (!folder.isEmpty()) dialog->setDirectory(folder);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->setNameFilter(filters);
  dialog->open();
}

void ask_for_folder(QWidget* parent, const QString& title, const OnPath& then) {
  QFileDialog* const dialog = make_dialog(parent, title, then);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->open();
}

void ask_where_to_save(QWidget* parent, const QString& title, const QString& suggestion,
                       const QStringList& filters, const OnPath& then) {
  const auto extension = std::make_shared<QString>();
  // Qt takes the end of a name such as "scan v1.2" for its extension.
  QFileDialog* const dialog = make_dialog(parent, title, [=](const QString& path) {
    const QString pattern = "*." + QFileInfo(path).suffix().toLower();
    if (filters.join(' ').split(QRegularExpression("[ ()]")).contains(pattern)) return then(path);
    const QString whole = path + '.' + *extension;
    // The dialog has not asked about replacing the file with the added extension.
    QFile::exists(whole) ? ask_where_to_save(parent, title, whole, filters, then) : then(whole);
  });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  const auto take_extension = [=](const QString& filter) {
    dialog->setDefaultSuffix(*extension = filter.section("*.", 1, 1).remove(')').trimmed());
  };
  take_extension(filters.front());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, take_extension);
  dialog->selectFile(suggestion);
  dialog->open();
}

}  // namespace fourcorner::app::desktop
