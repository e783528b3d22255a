#include "core/passwords.hpp"

#include <gmock/gmock.h>

#include "fourcorner/source.hpp"
#include "support/program.hpp"
#include "support/stream_server.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Passwords, GoAndTheRestOfTheAddressStays) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"rtsp://me:secret@cam:554/live", "rtsp://***@cam:554/live"},
      {"rtsp://me:1234@cam/live", "rtsp://***@cam/live"},
      {"rtsp://token@cam/live", "rtsp://***@cam/live"},
      {"rtsp://:p@ss/w:o rd#@cam/live", "rtsp://***@cam/live"},
      {"rtsp://me@mail.example:secret@[::1]/a", "rtsp://***@[::1]/a"},
      {"http://me:a@cam/v?to=me@mail.example", "http://***@cam/v?to=***"},
      {"http://cam/v.cgi?user=me&PWD=a:b&c#d", "http://cam/v.cgi?user=***&PWD=***&***#***"},
      {"me:secret@cam:554/live?key=1", "***@cam:554/live?key=***"},
      {"rtsp:/me:secret@cam/live", "rtsp:/***@cam/live"},
      {"rtsp//me:secret@cam/live", "rtsp//***@cam/live"},
      {"srt://cam:9000?passphrase=two words", "srt://cam:9000?passphrase=***"}};
  for (const auto& [given, shown] : cases) EXPECT_EQ(without_passwords(given), shown);
  for (const char* harmless : {"http://cam:80/a@2x.mp4", "scans/pwd=a:b@c.png", "camera:0"})
    EXPECT_EQ(without_passwords(harmless), harmless);
}

TEST(Passwords, ReachNoFileMessageOrReport) {
  const ScratchFolder scratch;
  const StreamServer server;
  StreamServer gone;
  gone.stop();
  const auto with_login = [](std::string url) { return url.insert(6, "me:secret@"); };
  const std::string works = with_login(server.url());
  const std::string fails = with_login(gone.url());
  const std::vector<std::string> batch{"batch",     works, fails,          "-o", scratch / "out",
                                       "--backend", "cpu", "--max-frames", "2",  "--resume"};
  EXPECT_THAT(run_fourcorner(batch).err, HasSubstr("1 done, 1 failed"));
  EXPECT_THAT(run_fourcorner(batch).err, HasSubstr("1 done before"));
  for (const std::vector<std::string>& command :
       {batch, {"report", scratch / "out"}, {"view", fails}, {"view", "demo", fails}}) {
    const Ending ending = run_fourcorner(command);
    EXPECT_THAT(ending.out + ending.err, HasSubstr("tcp://***@127.0.0.1")) << command[0];
    EXPECT_THAT(ending.out + ending.err, Not(HasSubstr("secret")));
  }
  for (const auto& [name, bytes] : read_tree(scratch / "out"))
    EXPECT_EQ((name + bytes).find("secret"), std::string::npos) << name;
  EXPECT_THAT([&] { open_source(fails); }, testing::ThrowsMessage<InputError>(HasSubstr("//***@")));
}

}  // namespace
}  // namespace fourcorner::test
