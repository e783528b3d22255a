#pragma once

#include <QListWidget>

#include "desktop/document.hpp"

namespace fourcorner::app::desktop {

/// The presets, by title and description.
class JobList : public QListWidget {
  Q_OBJECT

 public:
  explicit JobList(Document& document);
};

}  // namespace fourcorner::app::desktop
