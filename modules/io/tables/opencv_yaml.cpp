#include <opencv2/core.hpp>
#include <utility>

#include "core/input_file.hpp"
#include "io/tables.hpp"

namespace fourcorner::io {
namespace {

constexpr const char* key_start = "frame_";

/// cv::FileStorage reports no write errors, so it formats each frame in memory.
class KeypointYaml final : public TableSink {
 public:
  KeypointYaml(AtomicFile& file, bool has_descriptors)
      : file_(file), has_descriptors_(has_descriptors) {}

  void write(const Result& result) override {
    const std::string key = key_start + std::to_string(result.input.index);
    cv::FileStorage storage(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    storage.startWriteStruct(key, cv::FileNode::MAP);
    storage << "time" << table_time(result.input) << "keypoints" << result.keypoints;
    if (has_descriptors_) storage << "descriptors" << result.descriptors;
    storage.endWriteStruct();
    const std::string text = storage.releaseAndGetString();
    file_.write(
        std::string_view(text).substr(std::exchange(has_header_, true) ? text.find(key) : 0));
  }

  void append(const std::filesystem::path& table) override {
    file_.copy_from(
        table, std::exchange(has_header_, true) ? InputFile(table).read(256).find(key_start) : 0);
  }

 private:
  AtomicFile& file_;
  bool has_descriptors_;
  bool has_header_ = false;
};

}  // namespace

std::unique_ptr<TableSink> make_keypoint_yaml(AtomicFile& file, bool has_descriptors) {
  return std::make_unique<KeypointYaml>(file, has_descriptors);
}

}  // namespace fourcorner::io
