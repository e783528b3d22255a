// The window is another program, so that this one loads no toolkit.

#include <unistd.h>

#include <string_view>

#include "cli/commands.hpp"
#include "for_app/words.hpp"

namespace fourcorner::app {

void start_viewer(char** argv, bool is_plain) {
  std::string viewer =
      std::filesystem::read_symlink("/proc/self/exe")
          .replace_filename(is_plain ? FOURCORNER_PLAIN_WINDOW : "fourcorner-view");
  char** command = argv + 1;
  while (std::string_view(*command) != "view") ++command;
  *command = viewer.data();
  execv(viewer.c_str(), command);
  throw Error("cannot start " + viewer + ": " + system_error_text());
}

}  // namespace fourcorner::app
