fourcorner_module(cuda
  backend.cpp
  decode/decoders.cpp
  decode/nv12.cu
  encode/encoders.cpp
  encode/yuv420.cu
  features/fast.cu
  features/feature_finder.cpp
  features/grid.cu
  features/list_corners.cu
  features/match.cu
  features/orb.cu
  features/pyramid.cu
  features/strongest.cu
  fft/cufft_plan.cpp
  fft/fft_backend.cpp
  filter/block_io.cu
  filter/column_pass.cu
  filter/convolver.cu
  filter/frame_filter.cu
  filter/row_quartiles.cu
  filter/volume_backend.cu
  motion/frame_motion.cu
  runtime/branch.cu
  runtime/check.cpp
  runtime/devices.cpp
  runtime/graph.cpp
  runtime/probe.cu
  runtime/scopes.cpp
  runtime/transfer.cu
  schedule/frame_queue.cpp
  schedule/slot.cpp)
fourcorner_compile_filters(fourcorner_cuda cuda/filter/executor.cuh fourcorner::gpu::Executor cu)
# It has the same private names as the decoder.
set_source_files_properties(encode/nvjpeg.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These must round exactly as the CPU does.
set_source_files_properties(features/orb.cu features/pyramid.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
target_include_directories(fourcorner_cuda PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fourcorner_cuda
  PUBLIC fourcorner_core
  PRIVATE fourcorner_filter fourcorner_motion fmt::fmt CUDA::cudart_static CUDA::cufft ${CMAKE_DL_LIBS})

# Only the header is needed here: the library is loaded at run time, if it is there.
find_path(FOURCORNER_NVJPEG_INCLUDE nvjpeg.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV FOURCORNER_NVJPEG_INCLUDE
  DOC "The folder of nvjpeg.h, for JPEG on the GPU")
set(interpolates "")
if(FOURCORNER_NVJPEG_INCLUDE)
  # That of CUDA 12.0 cannot interpolate chroma, so its pixels are tens of levels from libjpeg's.
  file(STRINGS ${FOURCORNER_NVJPEG_INCLUDE}/nvjpeg.h interpolates REGEX UPSAMPLING_WITH_INTERPOLATION)
endif()
if(interpolates)
  target_sources(fourcorner_cuda PRIVATE decode/nvjpeg.cpp encode/nvjpeg.cpp)
  target_include_directories(fourcorner_cuda SYSTEM PRIVATE ${FOURCORNER_NVJPEG_INCLUDE})
else()
  message(STATUS "fourcorner: building without nvJPEG, because no nvjpeg.h of CUDA 12.1 or later was found")
  target_sources(fourcorner_cuda PRIVATE decode/no_nvjpeg.cpp)
endif()

# What programs load at run time. Only the tests and benchmarks link the module itself.
fourcorner_plugin(cuda plugin.cpp)
target_link_libraries(fourcorner_cuda_plugin PRIVATE fourcorner_cuda)
fourcorner_precompile(cuda)

