# fourcorner::fourcorner: one shared library, which shows only the public headers and their symbols.

add_library(fourcorner SHARED)
add_library(fourcorner::fourcorner ALIAS fourcorner)

foreach(module core settings engine io pipeline batch)
  target_sources(fourcorner PRIVATE $<TARGET_OBJECTS:fourcorner_${module}>)
endforeach()
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/fourcorner/*.hpp)
target_sources(fourcorner INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})

target_compile_features(fourcorner PUBLIC cxx_std_20)
target_link_libraries(fourcorner PUBLIC opencv_core ${FOURCORNER_OPENCV_FEATURES} PRIVATE fourcorner_batch)
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(fourcorner PRIVATE LINKER:--version-script=${exports})
# Structs gain members in minor releases, so programs must be compiled again for each.
set_target_properties(fourcorner PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINKER_LANGUAGE CXX
  LINK_DEPENDS ${exports}
  VERIFY_INTERFACE_HEADER_SETS ON)
