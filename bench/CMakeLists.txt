find_package(benchmark REQUIRED)

add_executable(fourcorner_bench
  cpu_alone.cpp
  fft_sizes.cpp
  inputs.cpp
  motion.cpp
  noise.cpp
  opencv_peers.cpp
  pipeline.cpp)
target_link_libraries(fourcorner_bench PRIVATE
  fourcorner_filter fourcorner_pipeline ${FOURCORNER_OPENCV_FEATURES} opencv_imgcodecs opencv_imgproc opencv_video
  benchmark::benchmark_main)
target_include_directories(fourcorner_bench PRIVATE .)
fourcorner_compile_options(fourcorner_bench)

if(FOURCORNER_HAS_CUDA)
  target_sources(fourcorner_bench PRIVATE cuda_alone.cpp jpeg_engines.cpp volumes.cpp)
  set_source_files_properties(fft_sizes.cpp PROPERTIES COMPILE_DEFINITIONS FOURCORNER_HAS_CUDA)
  target_link_libraries(fourcorner_bench PRIVATE fourcorner_cuda CUDA::cudart_static)
endif()
fourcorner_precompile(bench)
# Its files repeat their private names.
set_target_properties(fourcorner_bench PROPERTIES UNITY_BUILD OFF)
