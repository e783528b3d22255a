# Everything but main and the window, so that tests can link it.
add_library(fourcorner_app STATIC
  batch/job_writer.cpp
  batch/jobs.cpp
  batch/manifest.cpp
  batch/output_folder.cpp
  batch/progress.cpp
  batch/writer_pool.cpp
  console.cpp
  drawing.cpp)
target_include_directories(fourcorner_app PUBLIC .)
target_link_libraries(fourcorner_app
  PUBLIC fourcorner_pipeline opencv_imgproc fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
fourcorner_compile_options(fourcorner_app)

add_executable(fourcorner_cli
  batch_command.cpp
  devices_command.cpp
  interrupt.cpp
  main.cpp
  view_command.cpp)
set_target_properties(fourcorner_cli PROPERTIES OUTPUT_NAME fourcorner)
target_compile_definitions(fourcorner_cli PRIVATE FOURCORNER_VERSION="${PROJECT_VERSION}")
target_link_libraries(fourcorner_cli PRIVATE fourcorner_app opencv_highgui CLI11::CLI11)
fourcorner_compile_options(fourcorner_cli)
