#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QTimer>

#include "desktop/user.hpp"
#include "fourcorner/settings.hpp"
#include "io/cameras.hpp"
#include "support/stream_server.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

class DesktopFiles : public User {
 protected:
  DesktopFiles() {
    write_image(image, scene({160, 120}));
    write_text(job, "filters: blur\n");
  }
  void wait_for_banner(const QString& words) {
    wait_for([&] { return shows("banner") && text_of("banner").contains(words); });
  }

  const std::string image = scratch / "in/a&b.png";
  const std::string job = scratch / "job.yaml";
};

TEST_F(DesktopFiles, BatchReproducesWhatIsOnScreenFromTheSavedFile) {
  start(image);
  for (const char* key : {"F", "[", "[", ",", "S"}) press(key);
  EXPECT_FALSE(same_pixels(result().filtered, result().input.image));
  ASSERT_EQ(run_batch_command(image, scratch / "out", {"-c", "fourcorner-1.yaml"}).status, 0);
  EXPECT_TRUE(same_pixels(read_image(scratch / "out/filtered/a&b.png"), result().filtered));
  EXPECT_EQ(read_lines(scratch / "out/keypoints/a&b.csv").size(), result().keypoints.size() + 1);
  EXPECT_FALSE(fs::exists(scratch / "out/spectrum"));
}

TEST_F(DesktopFiles, ReloadsAnEditedFileAndSurvivesMistakes) {
  start(image, job);
  write_text(job, "filters: []\n");
  wait_for([&] { return same_pixels(result().filtered, read_image(image)); });
  EXPECT_FALSE(window->document().is_modified());
  const Options good = options();
  for (const auto& [mistake, message] :
       {std::pair("color: keep\nbordr: wrap\n", "job.yaml:2: bordr"),
        {"features: {mask: missing.png}\n", "missing.png"}}) {
    write_text(job, mistake);
    wait_for_banner(message);
    EXPECT_EQ(options(), good);
  }
  write_image(scratch / "missing.png", read_image(image));
  fs::last_write_time(job, fs::last_write_time(job) + std::chrono::seconds(2));
  wait_for([&] { return !shows("banner"); });
  write_text(job, "filters: sharpen\n");
  wait_for([&] { return options().filters == std::vector<Filter>{Sharpen{}}; });
}

TEST_F(DesktopFiles, SettingsThatFailOnAFrameCanBeUndone) {
  write_image(scratch / "mask.png", noise({10, 10}));
  start(image, job);
  write_text(job, "features: {mask: mask.png}\n");
  wait_for_banner("a&b.png: the mask");
  press("U");
  EXPECT_EQ(result().filtered.size(), cv::Size(160, 120));
  EXPECT_FALSE(shows("banner"));
}

TEST_F(DesktopFiles, UndoesPastSettingsThatNameAMissingFile) {
  start(image, job);
  const Options first = options();
  press("F");
  write_text(job, "filters: {type: wiener, psf: {file: missing.png}}\n");
  wait_for_banner("missing.png");
  press("U");
  EXPECT_EQ(options(), first);
  settle();
  EXPECT_FALSE(shows("banner"));
}

TEST_F(DesktopFiles, OpeningARecipeAsksFirstAndLetsAMissingFileBeMended) {
  write_text(job, "features: {mask: moved.png}\n");
  start(image);
  for (const char* key : {"F", "Alt+F", "I"}) press(key);
  give_path(job);
  click("Open without saving");
  wait_for_banner("moved.png");
  EXPECT_THAT(options().filters, testing::IsEmpty());
  open_tab("Settings");
  enter("features.mask", image);
  settle();
  EXPECT_FALSE(shows("banner"));
}

TEST_F(DesktopFiles, AnExportKeepsANameWithADotAndChangesNothingIfItIsRefused) {
  write_image(scratch / "in/photo.jpg", scene({64, 48}));
  start(scratch / "in/photo.jpg");
  press("Ctrl+E");
  // The dialog asks whether to replace it, and does not return before the answer.
  QTimer answering;
  answering.callOnTimeout([&] {
    if (shows("Yes")) click("Yes");
  });
  answering.start(50);
  give_path(scratch / "in/photo.jpg");
  answering.stop();
  wait_for(
      [&] { return shows("run summary") && text_of("run summary").contains("never replaced"); });
  EXPECT_FALSE(window->document().is_modified());
  press("Ctrl+E");
  give_path(scratch / "scan v1.2");
  wait_for([&] { return fs::exists(scratch / "scan v1.2.png"); });
}

TEST_F(DesktopFiles, ExportingCornersGivesTheirTable) {
  start(image, "corners");
  press("Ctrl+E");
  click("Run");
  wait_for_run();
  EXPECT_EQ(read_lines(image + "-results/keypoints/a&b.csv").size(), result().keypoints.size() + 1);
}

TEST_F(DesktopFiles, ABadFileHasItsOwnErrorAndOpeningAgainKeepsThePlace) {
  write_text(scratch / "in/bad.png", read_text(image).substr(0, 200));
  write_image(scratch / "in/c.png", scene({64, 48}));
  start(scratch / "in", "", {"region=[100, 80, 20, 20]", "filters=blur"});
  press("Right");
  wait_for_banner("bad.png");
  EXPECT_THAT(text_of("banner").toStdString(), testing::Not(HasSubstr("region")));
  press("Right");
  wait_for_banner("Clear the region");
  press("Shift+A");
  open_tab("Settings");
  choose("damaged", "keep");
  EXPECT_EQ(result().input.image.size(), cv::Size(64, 48));

  enter("device", "15");
  choose("backend", "cuda");
  wait_for([&] { return options().backend == BackendChoice::cpu; });
  EXPECT_FALSE(result().filtered.empty());
  EXPECT_TRUE(shows("banner"));
}

TEST_F(DesktopFiles, SavingNeverOverwritesAFileThatIsNotItsOwn) {
  write_text("./fourcorner-1.yaml", "mine");
  start(image, job);
  press("Ctrl+S");
  find("fileNameEdit");
  click("Cancel");
  for (const char* key : {"S", "F", "Ctrl+S"}) press(key);
  EXPECT_EQ(load_options("fourcorner-2.yaml"), options());
  write_text("./fourcorner-2.yaml", "# my notes\n");
  press("S");
  EXPECT_EQ(read_text(job), "filters: blur\n");
  EXPECT_EQ(read_tree(".").size(), 3U);
  EXPECT_EQ(read_text("fourcorner-1.yaml"), "mine");
  EXPECT_EQ(read_text("fourcorner-2.yaml"), "# my notes\n");
  EXPECT_EQ(load_options("fourcorner-3.yaml"), options());
  fs::remove_all(scratch / "work");
  press("S");
  wait_for_banner("cannot write");
}

TEST_F(DesktopFiles, TakesDropsSaysWhatCannotBeOpenedAndRemembersTheRest) {
  start();
  const auto drop = [&](const std::vector<std::string>& paths) {
    QList<QUrl> urls;
    for (const std::string& path : paths) urls << QUrl::fromLocalFile(qt(path));
    QMimeData dragged;
    dragged.setUrls(urls);
    QDragEnterEvent enters(window->rect().center(), Qt::CopyAction, &dragged, Qt::LeftButton, {});
    QDropEvent drops(window->rect().center(), Qt::CopyAction, &dragged, Qt::LeftButton, {});
    for (QEvent* event : std::array<QEvent*, 2>{&enters, &drops})
      QApplication::sendEvent(window->windowHandle(), event);
  };
  write_text(scratch / "<b>notes.png", "no picture");
  drop({scratch / "<b>notes.png"});
  wait_for_banner("<b>notes.png: ");
  EXPECT_TRUE(shows("Open a file…"));
  drop({image, job});
  EXPECT_EQ(options().filters, std::vector<Filter>{Blur{}});
  EXPECT_FALSE(same_pixels(result().filtered, result().input.image));
  press("5");
  window->resize(760, 560);
  click("qt_dockwidget_closebutton");
  const bool has_histogram = shows("Histogram");
  ASSERT_NE(has_histogram, shows("Recipe"));

  start();
  EXPECT_EQ(window->size(), QSize(760, 560));
  EXPECT_EQ(shows("Histogram"), has_histogram);
  EXPECT_EQ(shows("Recipe"), !has_histogram);
  for (const char* key : {"Alt+F", "N", "Return"}) press(key);
  EXPECT_TRUE(same_pixels(result().input.image, read_image(image)));
  EXPECT_TRUE(shows("Wipe"));
}

TEST_F(DesktopFiles, AStreamOpensRecordsWithItsTimeAndLeavesNoPassword) {
  const StreamServer server;
  start();
  click("Open a stream…");
  press("Home");
  type("tcp://me:s3cret@" + server.url().substr(std::string("tcp://").size()));
  press("Return");
  wait_for([&] { return window->session() != nullptr && status().results > 0; });
  click("Record");
  find("● Recording 0:01");
  screenshot("recording");
  press("Ctrl+W");
  EXPECT_GT(read_frames("fourcorner-1.mp4").size(), 2U);
  window->shut_down();
  for (const auto& [name, text] : read_tree(scratch / "config"))
    EXPECT_THAT(text, testing::Not(HasSubstr("s3cret")));
}

TEST_F(DesktopFiles, TheVividCameraOpensInAChosenModeAndRecords) {
  if (std::getenv("FOURCORNER_TEST_VIVID") == nullptr)
    GTEST_SKIP() << "scripts/camera-test runs this";
  start();
  click("Open a camera…");
  EXPECT_EQ(find<QComboBox>("cameras")->count(), 1);
  click("modes");
  for (const char* key : {"End", "Return"}) press(key);
  const QString mode = find<QComboBox>("modes")->currentText();
  click("Open");
  wait_for([&] { return window->session() != nullptr && status().results > 0; });
  EXPECT_EQ(qt(io::describe_mode(options().camera)), mode);
  EXPECT_EQ(status().result->input.image.size(), cv::Size(320, 180));
  EXPECT_FALSE(shows("banner"));
  click("Record");
  find("● Recording 0:02");
  press("Ctrl+W");
  EXPECT_GE(read_frames("fourcorner-1.mp4").size(), 2U);

  start("/dev/video0", "", {"camera={width: 330, height: 190}"});
  wait_for_banner("asked for 330x190, and gives 320x180");
}

TEST_F(DesktopFiles, ARunIsCancelledAndResumedAndRefusesAFolderOfOtherSettings) {
  for (int i = 0; i < 60; ++i) fs::copy(image, scratch / ("in/" + std::to_string(i) + ".png"));
  start(image, "", {"filters={type: richardson_lucy, iterations: 150}"});
  press("Ctrl+R");
  click("Run");
  click("Cancel");
  wait_for_run();
  EXPECT_THAT(text_of("run summary").toStdString(), HasSubstr("Cancelled"));
  click("Resume");
  wait_for_run();
  EXPECT_EQ(read_tree(scratch / "in-results/filtered").size(), 61U);
  for (const char* key : {"F", "Ctrl+R"}) press(key);
  click("Run");
  wait_for_run();
  EXPECT_THAT(text_of("run summary").toStdString(),
              testing::AllOf(HasSubstr("settings differ"),
                             testing::EndsWith("replace the results in it.")));
}

TEST_F(DesktopFiles, EscapeClosesTheHelpBeforeItQuits) {
  start(image);
  press("H");
  find("Close");
  screenshot("keys");
  press("Esc");
  EXPECT_TRUE(window->isVisible());
  press("Esc");
  EXPECT_FALSE(window->isVisible());
}

}  // namespace
}  // namespace fourcorner::test
