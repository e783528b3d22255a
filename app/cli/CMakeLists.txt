add_executable(fourcorner_cli
  batch_command.cpp
  devices_command.cpp
  inspect_command.cpp
  main.cpp
  report_command.cpp
  shard_flag.cpp
  stream_command.cpp
  view_command.cpp)
set_target_properties(fourcorner_cli PROPERTIES OUTPUT_NAME fourcorner)
target_link_libraries(fourcorner_cli PRIVATE fourcorner_app_common fourcorner_batch)
fourcorner_compile_options(fourcorner_cli)
fourcorner_precompile(cli)

pkg_check_modules(XCB REQUIRED IMPORTED_TARGET xcb)
add_executable(fourcorner_plain plain_window.cpp)
# Without the desktop app, it takes that one's name and place.
set_target_properties(fourcorner_plain PROPERTIES OUTPUT_NAME fourcorner-view$<$<BOOL:${FOURCORNER_HAS_QT}>:-plain>)
target_link_libraries(fourcorner_plain PRIVATE fourcorner_viewer opencv_highgui PkgConfig::XCB)
fourcorner_compile_options(fourcorner_plain)
add_dependencies(fourcorner_cli fourcorner_plain)
set_source_files_properties(view_command.cpp PROPERTIES COMPILE_DEFINITIONS
  "FOURCORNER_PLAIN_WINDOW=\"$<TARGET_FILE_NAME:fourcorner_plain>\"")
