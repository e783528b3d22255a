fourcorner_module(pipeline
  pipeline.cpp
  stage_threads.cpp)
target_link_libraries(fourcorner_pipeline PUBLIC fourcorner_engine fourcorner_io Threads::Threads)
