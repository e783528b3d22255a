fourcorner_module(engine
  backends.cpp
  convolve.cpp
  feature2d.cpp
  fft.cpp
  processor.cpp
  processor_feature2d.cpp
  sequence_state.cpp
  snapshot.cpp)
target_link_libraries(fourcorner_engine
  PUBLIC fourcorner_settings ${FOURCORNER_OPENCV_FEATURES}
  PRIVATE fourcorner_algo fourcorner_cpu fourcorner_motion fmt::fmt)
if(FOURCORNER_HAS_CUDA)
  target_link_libraries(fourcorner_engine PRIVATE fourcorner_cuda)
  set_source_files_properties(backends.cpp PROPERTIES COMPILE_DEFINITIONS FOURCORNER_HAS_CUDA)
endif()
