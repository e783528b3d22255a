fourcorner_module(pipeline
  src/backends.cpp
  src/convolve.cpp
  src/feature2d.cpp
  src/fft.cpp
  src/motion.cpp
  src/pipeline.cpp
  src/processor.cpp
  src/snapshot.cpp
  src/stages.cpp)
target_link_libraries(fourcorner_pipeline
  PUBLIC fourcorner_core fourcorner_io ${FOURCORNER_OPENCV_FEATURES} Threads::Threads
  PRIVATE fourcorner_algo fourcorner_cpu ${FOURCORNER_OPENCV_GEOMETRY} fmt::fmt)
if(FOURCORNER_HAS_CUDA)
  target_link_libraries(fourcorner_pipeline PRIVATE fourcorner_cuda)
  set_source_files_properties(src/backends.cpp PROPERTIES COMPILE_DEFINITIONS FOURCORNER_HAS_CUDA)
endif()
