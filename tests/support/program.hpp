#pragma once

#include <sys/types.h>

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace fourcorner::test {

struct Ending {
  int status;  ///< Or minus the signal that killed it.
  std::string out;
  std::string err;
};

/// The executable that lies beside the tests.
std::string fourcorner_path();

/// A child process, which is killed if it is not waited for.
class Process {
 public:
  explicit Process(std::vector<std::string> command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void send(int signal) const;
  Ending wait();

 private:
  ScratchFolder logs_;
  pid_t id_ = 0;
};

/// What a program prints. It is expected to succeed.
std::string output_of(std::vector<std::string> command);
/// Likewise, for a command in which no word has a space.
std::string tool(const std::string& command);
bool is_installed(const std::string& program);

Ending run_fourcorner(std::vector<std::string> arguments);
/// Runs `batch` on the CPU, for tests of what no back end changes.
Ending run_batch_command(const std::string& input, const std::string& folder,
                         const std::vector<std::string>& more = {});
std::vector<nlohmann::json> read_manifest(const std::string& folder,
                                          const std::string& name = "manifest.jsonl");
/// Those of all the manifest's lines.
std::vector<std::string> warnings_in(const std::string& folder);

/// Polls until `condition` holds. It gives up after five minutes, which only a hang takes, even
/// under a sanitizer.
bool eventually(const std::function<bool()>& condition);

}  // namespace fourcorner::test
