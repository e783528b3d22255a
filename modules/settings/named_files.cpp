#include "settings/schema.hpp"

namespace fourcorner {
namespace {

class PathCollector final : public FieldVisitor {
 public:
  explicit PathCollector(std::vector<std::string>& paths) : paths_(paths) {}

  void path(Key /*key*/, std::string& path) override {
    if (!path.empty()) paths_.push_back(path);
  }
  void filters(Key /*key*/, std::vector<Filter>& filters) override {
    for (Filter& filter : filters) visit_fields(filter, *this);
  }
  void psf(Key /*key*/, Psf& psf) override { visit_fields(psf, *this); }
  void section(Key /*key*/, const std::function<void()>& visit_members) override {
    visit_members();
  }

  void number(Key /*key*/, double& /*value*/, Limits /*limits*/) override {}
  void integer(Key /*key*/, int& /*value*/, Limits /*limits*/) override {}
  void flag(Key /*key*/, bool& /*value*/) override {}
  void choice_index(Key /*key*/, int& /*index*/, const Names& /*names*/) override {}
  void value_range(Key /*key*/, ValueRange& /*range*/) override {}
  void products(Key /*key*/, std::vector<Product>& /*products*/) override {}

 private:
  std::vector<std::string>& paths_;
};

}  // namespace

std::vector<std::string> files_named_by(Options options) {
  std::vector<std::string> paths;
  PathCollector collector(paths);
  visit_fields(options, collector);
  return paths;
}

}  // namespace fourcorner
