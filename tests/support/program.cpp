#include "support/program.hpp"

#include <gtest/gtest.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>
#include <utility>

namespace fourcorner::test {

std::string fourcorner_path() {
  return fs::read_symlink("/proc/self/exe").parent_path() / "fourcorner";
}

Process::Process(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (logs_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (logs_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::send(int signal) const { kill(id_, signal); }

Ending Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(logs_ / "out"),
          read_text(logs_ / "err")};
}

std::string output_of(std::vector<std::string> command) {
  const Ending ending = Process(std::move(command)).wait();
  EXPECT_EQ(ending.status, 0) << ending.err;
  return ending.out;
}

std::string tool(const std::string& command) {
  std::istringstream words(command);
  return output_of({std::istream_iterator<std::string>(words), {}});
}

bool is_installed(const std::string& program) {
  return Process({"sh", "-c", "command -v \"$0\"", program}).wait().status == 0;
}

Ending run_fourcorner(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), fourcorner_path());
  return Process(std::move(arguments)).wait();
}

Ending run_batch_command(const std::string& input, const std::string& folder,
                         const std::vector<std::string>& more) {
  std::vector<std::string> arguments{"batch", input, "-o", folder, "--backend", "cpu"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return run_fourcorner(arguments);
}

std::vector<nlohmann::json> read_manifest(const std::string& folder, const std::string& name) {
  std::vector<nlohmann::json> lines;
  for (const std::string& line : read_lines(fs::path(folder) / name)) {
    lines.push_back(nlohmann::json::parse(line));
  }
  return lines;
}

std::vector<std::string> warnings_in(const std::string& folder) {
  std::vector<std::string> all;
  for (const auto& line : read_manifest(folder)) {
    for (const auto& warning : line.at("warnings")) all.push_back(warning);
  }
  return all;
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 300000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

}  // namespace fourcorner::test
