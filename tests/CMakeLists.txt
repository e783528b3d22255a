find_package(GTest REQUIRED)
include(GoogleTest)

# The helpers that need only the public interface, and so also serve tests of the shared library.
add_library(fourcorner_test_support OBJECT support/files.cpp support/images.cpp support/stream_server.cpp)
target_include_directories(fourcorner_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fourcorner_test_support PUBLIC
  ${FOURCORNER_OPENCV_FEATURES} opencv_imgcodecs opencv_imgproc GTest::gmock GTest::gtest_main)
fourcorner_compile_options(fourcorner_test_support)

add_executable(fourcorner_tests
  support/backends.cpp
  support/footage.cpp
  support/program.cpp
  support/reference_filter.cpp
  support/viewer.cpp
  batch/batch_test.cpp
  batch/durability_test.cpp
  batch/export_test.cpp
  batch/inputs_test.cpp
  batch/run_batch_test.cpp
  batch/shard_test.cpp
  cli/command_line_test.cpp
  core/frame_pool_test.cpp
  core/passwords_test.cpp
  cpu/separable_test.cpp
  cuda/gpu_decoding_test.cpp
  cuda/plans_test.cpp
  engine/fast_test.cpp
  engine/fft_test.cpp
  engine/matching_test.cpp
  engine/orb_test.cpp
  engine/processor_test.cpp
  engine/selection_test.cpp
  filter/border_test.cpp
  filter/convolve_test.cpp
  filter/deperiodic_test.cpp
  filter/descreen_test.cpp
  filter/destripe_test.cpp
  filter/holes_test.cpp
  filter/linear_filter_test.cpp
  filter/property_test.cpp
  filter/restoration_test.cpp
  filter/volume_test.cpp
  io/cameras_test.cpp
  io/image_formats_test.cpp
  io/metadata_test.cpp
  io/stacks_test.cpp
  motion/align_test.cpp
  motion/series_test.cpp
  motion/track_test.cpp
  pipeline/bounded_queue_test.cpp
  pipeline/pipeline_test.cpp
  pipeline/stage_threads_test.cpp
  settings/settings_test.cpp
  viewer/editing_test.cpp
  viewer/live_test.cpp
  viewer/pictures_test.cpp
  viewer/sequences_test.cpp
  viewer/session_test.cpp
  viewer/window_test.cpp)
if(FOURCORNER_HAS_FFMPEG)
  target_sources(fourcorner_tests PRIVATE
    support/clips.cpp support/file_server.cpp batch/long_video_test.cpp batch/network_test.cpp
    io/video_encoding_test.cpp io/video_fidelity_test.cpp io/video_test.cpp motion/stabilize_test.cpp)
endif()
if(FOURCORNER_HAS_CUDA)
  target_sources(fourcorner_tests PRIVATE cuda/gpu_context_test.cpp cuda/gpu_launch_test.cpp
    cuda/gpu_memory_test.cpp)
  set_source_files_properties(cuda/gpu_decoding_test.cpp PROPERTIES COMPILE_DEFINITIONS FOURCORNER_HAS_CUDA)
  target_link_libraries(fourcorner_tests PRIVATE fourcorner_cuda CUDA::cudart_static)
endif()
if(FOURCORNER_SANITIZE STREQUAL "thread")
  # It runs only the tests of queues and threads, so these need not be built.
  get_target_property(sources fourcorner_tests SOURCES)
  list(FILTER sources EXCLUDE REGEX "^(cpu|filter|settings)/|^motion/(align|track|stab)|^viewer/(editing|pictures|window)")
  set_target_properties(fourcorner_tests PROPERTIES SOURCES "${sources}")
  foreach(target fourcorner_tests fourcorner_cli)
    target_sources(${target} PRIVATE support/one_opencv_thread.cpp)
  endforeach()
endif()
target_include_directories(fourcorner_tests PRIVATE . ..)
target_link_libraries(fourcorner_tests PRIVATE
  fourcorner_batch fourcorner_viewer fourcorner_filter fourcorner_motion PkgConfig::HWY PkgConfig::ISAL TIFF::TIFF
  nlohmann_json::nlohmann_json fourcorner_test_support ${FOURCORNER_OPENCV_GEOMETRY} opencv_video
  opencv_videoio OpenMP::OpenMP_CXX)
fourcorner_compile_options(fourcorner_tests)
# Most tests spend their time in the libraries, and compile in a fraction of the time like this.
target_compile_options(fourcorner_tests PRIVATE -O0)
set_source_files_properties(support/reference_filter.cpp engine/fft_test.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
fourcorner_precompile(tests gmock/gmock.h nlohmann/json.hpp opencv2/imgproc.hpp)
# They run the executable that lies beside them.
add_dependencies(fourcorner_tests fourcorner_cli)

gtest_discover_tests(fourcorner_tests
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

if(FOURCORNER_HAS_QT)
  # A program of its own, so that the other tests run where there is no Qt.
  add_executable(fourcorner_desktop_tests
    desktop/files_test.cpp
    desktop/forms_test.cpp
    desktop/jobs_test.cpp
    desktop/judging_test.cpp
    desktop/panes_test.cpp)
  # Only trial/run.sh has the filter that this one needs.
  add_executable(fourcorner_desktop_trial EXCLUDE_FROM_ALL trial/desktop_test.cpp)
  foreach(target fourcorner_desktop_tests fourcorner_desktop_trial)
    target_sources(${target} PRIVATE support/program.cpp desktop/user.cpp)
    target_link_libraries(${target} PRIVATE
      fourcorner_desktop fourcorner_test_support nlohmann_json::nlohmann_json Qt6::Test)
    fourcorner_compile_options(${target})
    target_compile_options(${target} PRIVATE -O0)
    add_dependencies(${target} fourcorner_cli)
  endforeach()
  fourcorner_precompile(desktop_tests gmock/gmock.h QtWidgets/QApplication QtTest/QTest)
  gtest_discover_tests(fourcorner_desktop_tests
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endif()

# The sanitizers' builds are not for installing.
if(FOURCORNER_SANITIZE)
  return()
endif()

pkg_check_modules(HOSTS_FFTW REQUIRED IMPORTED_TARGET fftw3f)
add_executable(fourcorner_host_tests package/host_test.cpp)
target_link_libraries(fourcorner_host_tests PRIVATE
  fourcorner::fourcorner PkgConfig::HOSTS_FFTW fftw3f_threads fourcorner_test_support)
target_link_directories(fourcorner_host_tests PRIVATE ${HOSTS_FFTW_LIBRARY_DIRS})
fourcorner_compile_options(fourcorner_host_tests)
if(FOURCORNER_HAS_FFMPEG)
  target_compile_definitions(fourcorner_host_tests PRIVATE FOURCORNER_HAS_FFMPEG)
  target_link_libraries(fourcorner_host_tests PRIVATE PkgConfig::FFMPEG)
endif()
gtest_discover_tests(fourcorner_host_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

add_executable(engine_alone engine/engine_alone.cpp)
target_link_libraries(engine_alone PRIVATE fourcorner_engine)
# Whatever the module asks for then shows, used or not.
target_link_options(engine_alone PRIVATE LINKER:--no-as-needed)
fourcorner_compile_options(engine_alone)
add_test(NAME Engine.WorksAlone COMMAND engine_alone)
add_test(NAME Engine.LinksNoFileFormat
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/links_test.sh $<TARGET_FILE:engine_alone>
          "libav|libsw|imgcodecs|videoio|highgui|libjpeg|libpng|libtiff|libcufft|libcuda")
add_test(NAME CommandLine.LinksNoCudaNoToolkitAndNoVideo
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/links_test.sh $<TARGET_FILE:fourcorner_cli>
          "libcufft|libcuda|highgui|libQt|libgtk|libavcodec|imgcodecs|videoio")
if(FOURCORNER_HAS_CUDA)
  find_file(FOURCORNER_DRIVER_STUB libcuda.so HINTS ${CUDAToolkit_LIBRARY_DIR}/stubs NO_DEFAULT_PATH)
endif()
if(FOURCORNER_DRIVER_STUB)
  add_test(NAME Cuda.WhatIsMissingIsNamedAndTheCpuTakesOver
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/loading_test.sh $<TARGET_FILE:fourcorner_cli>
            $<TARGET_FILE:fourcorner_cuda_plugin> ${FOURCORNER_DRIVER_STUB})
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
fourcorner_compile_options(one_image)
fourcorner_compile_options(stream)
add_test(NAME Library.EachPublicHeaderCompilesAlone
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fourcorner_verify_interface_header_sets)
add_test(NAME Install.ServesTheProgramAndTheExamples
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install_test.sh prefix ${PROJECT_BINARY_DIR})
add_test(NAME Slurm.RequeuedArrayGivesThePlainResults
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/batch/slurm_test.sh $<TARGET_FILE:fourcorner_cli>)
set_tests_properties(Slurm.RequeuedArrayGivesThePlainResults PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME Layers.DependOneWay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/layers_test.sh)
add_test(NAME Released.ProgramStillCompilesAndPasses
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/released_test.sh program ${PROJECT_BINARY_DIR})
add_test(NAME Released.FoldersStillResume
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/released_test.sh folders ${PROJECT_BINARY_DIR})
if(NOT FOURCORNER_HAS_FFMPEG)
  set_tests_properties(Released.FoldersStillResume PROPERTIES ENVIRONMENT FOURCORNER_TEST_WITHOUT_FFMPEG=1)
endif()
set_tests_properties(Released.ProgramStillCompilesAndPasses Released.FoldersStillResume
  PROPERTIES SKIP_RETURN_CODE 77)

if(FOURCORNER_PYTHON)
  add_test(NAME Released.PythonProgramStillPasses
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/released_test.sh python ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE})
  set_tests_properties(Released.PythonProgramStillPasses PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME Python.PackageAndManual COMMAND ${Python_EXECUTABLE} -B -m pytest
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Python.PackageAndManual PROPERTIES TIMEOUT 1500 ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python-path;PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")
endif()
