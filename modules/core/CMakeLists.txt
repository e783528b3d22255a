fourcorner_module(core
  src/error.cpp
  src/frame_pool.cpp
  src/frame_rules.cpp
  src/named_files.cpp
  src/schema.cpp
  src/validate.cpp)
target_link_libraries(fourcorner_core PUBLIC opencv_core PRIVATE fmt::fmt)
