# What both windows share. It knows no toolkit.
add_library(fourcorner_viewer STATIC
  axes.cpp
  export_format.cpp
  fields.cpp
  findings.cpp
  gain_map.cpp
  knob.cpp
  lead_in.cpp
  meter.cpp
  new_file.cpp
  peaks.cpp
  pictures.cpp
  player.cpp
  playlist.cpp
  pyramid.cpp
  quick_edits.cpp
  recipe.cpp
  recorder.cpp
  session.cpp
  settings_files.cpp
  units.cpp
  volume_preview.cpp)
target_link_libraries(fourcorner_viewer
  PUBLIC fourcorner_app_common fourcorner_batch opencv_imgproc
  PRIVATE fourcorner_algo)
fourcorner_compile_options(fourcorner_viewer)
fourcorner_precompile(viewer fmt/format.h)
