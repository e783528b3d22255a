# A project of its own, to copy. It is also built as part of fourcorner's tests.
cmake_minimum_required(VERSION 3.25)
project(fourcorner_examples CXX)

if(FOURCORNER_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(fourcorner GIT_REPOSITORY ${FOURCORNER_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(fourcorner)
elseif(NOT TARGET fourcorner::fourcorner)
  find_package(fourcorner 0.1 REQUIRED)
endif()
find_package(OpenCV REQUIRED)

add_executable(one_image one_image.cpp)
target_link_libraries(one_image PRIVATE fourcorner::fourcorner opencv_imgcodecs)

add_executable(stream stream.cpp)
target_link_libraries(stream PRIVATE fourcorner::fourcorner)
