find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(CLI11 REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(XCB REQUIRED IMPORTED_TARGET xcb)

# Everything but main and the window, so that tests can link it.
add_library(fourcorner_app STATIC
  batch/job_writer.cpp
  batch/jobs.cpp
  batch/manifest.cpp
  batch/output_folder.cpp
  batch/progress.cpp
  batch/report.cpp
  batch/shard.cpp
  batch/writer_pool.cpp
  console.cpp
  drawing.cpp
  viewer/actions.cpp
  viewer/controls.cpp
  viewer/gain_map.cpp
  viewer/knobs.cpp
  viewer/meter.cpp
  viewer/new_file.cpp
  viewer/paint/canvas.cpp
  viewer/paint/chrome.cpp
  viewer/paint/panes.cpp
  viewer/paint/pictures.cpp
  viewer/paint/spectrum_pane.cpp
  viewer/peaks.cpp
  viewer/player.cpp
  viewer/playlist.cpp
  viewer/recipe.cpp
  viewer/recorder.cpp
  viewer/screen.cpp
  viewer/session.cpp
  viewer/settings_files.cpp
  viewer/toolbar.cpp)
target_include_directories(fourcorner_app PUBLIC .)
target_link_libraries(fourcorner_app
  PUBLIC fourcorner_pipeline opencv_imgproc fmt::fmt PkgConfig::CAIRO
  PRIVATE fourcorner_algo nlohmann_json::nlohmann_json spdlog::spdlog)
fourcorner_compile_options(fourcorner_app)

add_executable(fourcorner_cli
  batch_command.cpp
  devices_command.cpp
  interrupt.cpp
  main.cpp
  report_command.cpp
  view_command.cpp
  viewer/window.cpp)
set_target_properties(fourcorner_cli PROPERTIES OUTPUT_NAME fourcorner)
target_compile_definitions(fourcorner_cli PRIVATE FOURCORNER_VERSION="${PROJECT_VERSION}")
target_link_libraries(fourcorner_cli PRIVATE fourcorner_app opencv_highgui CLI11::CLI11 OpenMP::OpenMP_CXX PkgConfig::XCB)
fourcorner_compile_options(fourcorner_cli)
