fourcorner_module(batch
  committer.cpp
  earlier_names.cpp
  export.cpp
  folder_lock.cpp
  folder_settings.cpp
  job_writer.cpp
  jobs.cpp
  long_videos.cpp
  manifest.cpp
  output_folder.cpp
  part_store.cpp
  pass.cpp
  picture_format.cpp
  progress.cpp
  report.cpp
  run_batch.cpp
  scratch_planes.cpp
  series.cpp
  shard.cpp
  split_job.cpp
  survey.cpp
  tasks.cpp
  volumes.cpp
  writer_pool.cpp)
target_link_libraries(fourcorner_batch
  PUBLIC fourcorner_pipeline
  PRIVATE fourcorner_motion fmt::fmt nlohmann_json::nlohmann_json)
fourcorner_precompile(batch fmt/format.h nlohmann/json.hpp)
