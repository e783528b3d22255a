# What both windows share. It knows no toolkit.
add_library(fourcorner_viewer STATIC
  edit/comments.cpp
  edit/fields.cpp
  edit/items.cpp
  edit/jobs.cpp
  edit/quick_edits.cpp
  edit/recipe.cpp
  edit/settings_files.cpp
  play/path_preview.cpp
  play/player.cpp
  play/preparer.cpp
  play/playlist.cpp
  play/volume_preview.cpp
  save/export_format.cpp
  save/new_file.cpp
  save/recorder.cpp
  save/sender.cpp
  session.cpp
  show/colours.cpp
  show/findings.cpp
  show/gain_map.cpp
  show/peaks.cpp
  show/pictures.cpp
  show/pyramid.cpp
  show/units.cpp)
target_link_libraries(fourcorner_viewer
  PUBLIC fourcorner_app_common fourcorner_batch opencv_imgproc
  PRIVATE fourcorner_algo)
fourcorner_compile_options(fourcorner_viewer)
fourcorner_precompile(viewer fmt/format.h)
