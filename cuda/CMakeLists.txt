fourcorner_module(cuda
  backend.cpp
  features/fast.cu
  features/feature_stage.cpp
  features/grid.cu
  features/list_corners.cu
  features/match.cu
  features/orb.cu
  features/pyramid.cu
  features/strongest.cu
  fft/cufft_plan.cpp
  fft/fft_engine.cpp
  filter/convolver.cu
  filter/frame_filter.cu
  filter/row_quartiles.cu
  runtime/check.cpp
  runtime/devices.cpp
  runtime/transfer.cu)
# These must round exactly as the CPU does.
set_source_files_properties(features/orb.cu features/pyramid.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
target_include_directories(fourcorner_cuda PRIVATE .)
target_link_libraries(fourcorner_cuda
  PUBLIC fourcorner_core
  PRIVATE fourcorner_filter fmt::fmt CUDA::cudart_static CUDA::cufft ${CMAKE_DL_LIBS})
