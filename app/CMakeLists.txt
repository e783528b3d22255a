find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(XCB REQUIRED IMPORTED_TARGET xcb)

# Everything but main and the window, so that tests can link it.
add_library(fourcorner_app STATIC
  common/console.cpp
  desktop/actions.cpp
  desktop/controls.cpp
  desktop/gain_map.cpp
  desktop/knobs.cpp
  desktop/meter.cpp
  desktop/new_file.cpp
  desktop/paint/canvas.cpp
  desktop/paint/chrome.cpp
  desktop/paint/panes.cpp
  desktop/paint/pictures.cpp
  desktop/paint/spectrum_pane.cpp
  desktop/peaks.cpp
  desktop/player.cpp
  desktop/playlist.cpp
  desktop/recipe.cpp
  desktop/recorder.cpp
  desktop/screen.cpp
  desktop/session.cpp
  desktop/settings_files.cpp
  desktop/toolbar.cpp)
target_include_directories(fourcorner_app PUBLIC .)
target_link_libraries(fourcorner_app
  PUBLIC fourcorner_batch opencv_imgproc fmt::fmt PkgConfig::CAIRO
  PRIVATE fourcorner_algo spdlog::spdlog)
fourcorner_compile_options(fourcorner_app)

add_executable(fourcorner_cli
  cli/batch_command.cpp
  cli/devices_command.cpp
  cli/main.cpp
  cli/report_command.cpp
  cli/shard_flag.cpp
  cli/view_command.cpp
  common/interrupt.cpp
  desktop/window.cpp)
set_target_properties(fourcorner_cli PROPERTIES OUTPUT_NAME fourcorner)
target_compile_definitions(fourcorner_cli PRIVATE FOURCORNER_VERSION="${PROJECT_VERSION}")
target_link_libraries(fourcorner_cli PRIVATE fourcorner_app opencv_highgui CLI11::CLI11 OpenMP::OpenMP_CXX PkgConfig::XCB)
fourcorner_compile_options(fourcorner_cli)
