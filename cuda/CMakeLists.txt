fourcorner_module(cuda
  backend.cpp
  features/fast.cu
  features/list_corners.cu
  fft/cufft_plan.cpp
  fft/fft_engine.cpp
  filter/convolver.cu
  filter/frame_filter.cu
  filter/row_quartiles.cu
  runtime/check.cpp
  runtime/devices.cpp
  runtime/transfer.cu)
target_include_directories(fourcorner_cuda PRIVATE .)
target_link_libraries(fourcorner_cuda
  PUBLIC fourcorner_core
  PRIVATE fourcorner_filter fmt::fmt CUDA::cudart_static CUDA::cufft ${CMAKE_DL_LIBS})
