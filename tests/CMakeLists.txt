find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(fourcorner_tests
  support/backends.cpp
  support/files.cpp
  support/images.cpp
  support/program.cpp
  support/reference_filter.cpp
  support/stream_server.cpp
  support/viewer.cpp
  batch_test.cpp
  border_test.cpp
  bounded_queue_test.cpp
  command_line_test.cpp
  convolve_test.cpp
  deperiodic_test.cpp
  durability_test.cpp
  fast_test.cpp
  fft_test.cpp
  frame_pool_test.cpp
  gpu_decoding_test.cpp
  image_formats_test.cpp
  inputs_test.cpp
  linear_filter_test.cpp
  matching_test.cpp
  orb_test.cpp
  pipeline_test.cpp
  processor_test.cpp
  property_test.cpp
  restoration_test.cpp
  selection_test.cpp
  separable_test.cpp
  settings_test.cpp
  shard_test.cpp
  viewer_controls_test.cpp
  viewer_live_test.cpp
  viewer_session_test.cpp
  window_test.cpp)
if(FOURCORNER_HAS_FFMPEG)
  target_sources(fourcorner_tests PRIVATE video_test.cpp)
endif()
if(FOURCORNER_HAS_CUDA)
  target_sources(fourcorner_tests PRIVATE gpu_launch_test.cpp)
  set_source_files_properties(gpu_decoding_test.cpp PROPERTIES COMPILE_DEFINITIONS FOURCORNER_HAS_CUDA)
  target_include_directories(fourcorner_tests PRIVATE ${PROJECT_SOURCE_DIR}/cuda)
  target_link_libraries(fourcorner_tests PRIVATE fourcorner_cuda CUDA::cudart_static)
endif()
target_include_directories(fourcorner_tests PRIVATE . ${PROJECT_SOURCE_DIR}/modules/cpu/src)
target_link_libraries(fourcorner_tests PRIVATE
  fourcorner_app fourcorner_filter PkgConfig::HWY TIFF::TIFF nlohmann_json::nlohmann_json
  ${FOURCORNER_OPENCV_FEATURES} ${FOURCORNER_OPENCV_GEOMETRY} opencv_imgcodecs opencv_videoio GTest::gmock GTest::gtest_main)
fourcorner_compile_options(fourcorner_tests)
# Tests spend their time in the libraries, and this halves the time to compile them.
target_compile_options(fourcorner_tests PRIVATE -O1)
# They run the executable that lies beside them.
add_dependencies(fourcorner_tests fourcorner_cli)

gtest_discover_tests(fourcorner_tests
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

# The sanitizers' builds are not for installing.
if(FOURCORNER_SANITIZE)
  return()
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
fourcorner_compile_options(one_image)
fourcorner_compile_options(stream)
add_test(NAME Library.EachPublicHeaderCompilesAlone
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fourcorner_verify_interface_header_sets)
add_test(NAME Install.ServesTheProgramAndTheExamples
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh prefix ${PROJECT_BINARY_DIR})
add_test(NAME Slurm.RequeuedArrayGivesThePlainResults
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh $<TARGET_FILE:fourcorner_cli>)
set_tests_properties(Slurm.RequeuedArrayGivesThePlainResults PROPERTIES SKIP_RETURN_CODE 77)
