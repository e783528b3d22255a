fourcorner_module(pipeline
  images_from_files.cpp
  pipeline.cpp
  stage_threads.cpp)
target_link_libraries(fourcorner_pipeline PUBLIC fourcorner_engine fourcorner_io Threads::Threads)
