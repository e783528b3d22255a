#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <vector>

#include "fourcorner/options.hpp"

namespace fourcorner::app::viewer {

/// The settings that the user is working on, with undo and redo. An edit that would be invalid
/// throws SettingsError, and changes nothing.
class Recipe {
 public:
  /// `file` is the text that the settings were read from, for the filters that are switched off.
  explicit Recipe(Options options = {}, const std::string& file = "");

  /// What applies: without the filters that are switched off.
  Options options() const;
  const Options& with_all_filters() const { return now_.options; }
  /// A settings file. The filters that are switched off are comments in it.
  std::string yaml() const;
  /// The preset that it was begun from, or "".
  const std::string& job() const { return now_.job; }

  void replace(Options options, const std::string& file = "");
  /// Starts again from a preset, but keeps what was said about the machine and the input.
  void choose_job(const std::string& preset);
  /// For a changed copy of `with_all_filters`, with as many filters.
  void change(Options options);

  bool can_undo() const { return !past_.empty(); }
  bool can_redo() const { return !future_.empty(); }
  void undo();
  void redo();
  /// Takes the last edit back for good.
  void retract();
  /// Edits between these two are undone together.
  void begin_gesture() { gesture_ = Gesture::begun; }
  void end_gesture() { gesture_ = Gesture::none; }

  /// It is the number of filters if none is selected.
  std::size_t selected_index() const { return now_.selected; }
  const Filter* selected() const;
  const Notch* selected_notch() const {
    return selected() != nullptr ? selected()->as<Notch>() : nullptr;
  }
  void select(std::size_t index) { now_.selected = index % (filters().size() + 1); }
  const std::vector<Filter>& filters() const { return now_.options.filters; }
  bool is_on(std::size_t index) const { return now_.is_on.at(index); }

  /// At the end, but a notch goes before the other filters, since the spectrum shown is the
  /// input's.
  void add(const Filter& filter);
  void set(std::size_t index, const Filter& filter);
  void remove(std::size_t index);
  void move(std::size_t from, std::size_t to);
  void switch_to(std::size_t index, bool is_on);

 private:
  struct Version {
    Options options;
    std::vector<bool> is_on;
    std::string job;
    std::size_t selected;
  };
  enum class Gesture { none, begun, has_edited };

  static Version version_of(Options options, const std::string& file);
  template <class Change>
  void edit(Change change);

  Version now_;
  std::vector<Version> past_;
  std::vector<Version> future_;
  Gesture gesture_ = Gesture::none;
};

/// Whether the settings are about features, rather than leaving them at their defaults.
bool is_about_features(const Options& options);

}  // namespace fourcorner::app::viewer
