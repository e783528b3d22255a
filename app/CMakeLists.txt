find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)

add_library(fourcorner_app_common STATIC
  common/console.cpp
  common/interrupt.cpp
  common/program.cpp
  common/watched_settings.cpp)
target_include_directories(fourcorner_app_common PUBLIC .)
target_link_libraries(fourcorner_app_common
  PUBLIC fourcorner_pipeline fmt::fmt CLI11::CLI11
  PRIVATE spdlog::spdlog OpenMP::OpenMP_CXX)
fourcorner_compile_options(fourcorner_app_common)

add_subdirectory(viewer)
add_subdirectory(cli)
if(FOURCORNER_HAS_QT)
  add_subdirectory(desktop)
endif()
