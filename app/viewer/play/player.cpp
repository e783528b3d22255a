#include "viewer/play/player.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/console.hpp"
#include "for_app/inputs.hpp"

namespace fourcorner::app::viewer {
namespace {

using namespace std::chrono_literals;

/// One is processed while one is read. More would only delay a pause.
constexpr std::size_t max_under_way = 2;
/// Stands for the last frame of a file, whose length may not be known yet.
constexpr std::int64_t last_frame = INT32_MAX;

/// Stands in for a frame that cannot be read, so that its error arrives in order.
Frame placeholder() {
  const cv::Mat1b pixel(1, 1, std::uint8_t{0});
  return {.image = pixel, .mask = pixel};
}

}  // namespace

class Player::Tap final : public Source {
 public:
  explicit Tap(Player& player) : player_(player) {}

  SourceInfo info() const override { return {.live = player_.is_live_}; }
  bool read(Frame& frame, ImageAllocator& allocator) override {
    return player_.next(frame, allocator);
  }
  void cancel() override {
    const Lock lock(player_.mutex_);
    player_.cancelled_ = true;
    player_.changed_.notify_all();
  }

 private:
  Player& player_;
};

Player::Player(const std::string& input, const Options& options)
    : playlist_(input, options),
      preparer_(playlist_,
                [this] {
                  const Lock lock(mutex_);
                  return cancelled_;
                }),
      is_live_(playlist_.place_of({}).info.live),
      is_endless_(io::kind_of(input) == io::InputKind::demo || is_live_),
      last_{.place = playlist_.place_of({})},
      wanted_(Position{}),
      playing_(last_.place.info.frame_rate > 0) {}

std::unique_ptr<Source> Player::tap() {
  const Lock lock(mutex_);
  cancelled_ = false;
  under_way_.clear();
  unsent_.clear();
  return std::make_unique<Tap>(*this);
}

Place Player::place() const {
  const Lock lock(mutex_);
  return last_.place;
}

void Player::toggle() {
  const Lock lock(mutex_);
  const Place& place = last_.place;
  playing_ = !playing_ && place.has_timeline();
  const bool is_last =
      place.has_axes() ? !place.step(1) : place.position.frame + 1 == place.info.frame_count;
  const bool is_whole_input =
      place.has_axes() && std::ssize(place.member.recording->files()) == place.files;
  if (playing_ && is_last && !wanted_ && (is_whole_input || place.position.file == place.files - 1))
    wanted_ = is_whole_input ? place.step(-place.member.recording->rank_of(place.page()).first)
                             : Position{};
  // Playing on from a damaged frame skips a second, in the hope of a key frame.
  if (playing_ && !wanted_ && !place.error.empty() && place.info.frame_rate > 0)
    wanted_ = {place.position.file, place.position.frame + std::lround(place.info.frame_rate)};
  changed_.notify_all();
}

bool Player::playing() const {
  const Lock lock(mutex_);
  return playing_;
}

bool Player::is_settled() const {
  const Lock lock(mutex_);
  return under_way_.empty() && unsent_.empty() && !wants_repeat_ && (!wanted_ || !outage_.empty());
}

void Player::go_to(Position position) {
  wanted_ = {std::clamp(position.file, 0, playlist_.files() - 1),
             std::max<std::int64_t>(position.frame, 0)};
  changed_.notify_all();
}

void Player::step(int frames) {
  const Lock lock(mutex_);
  const bool was_playing = std::exchange(playing_, false);
  // While it plays, frames beyond the one on screen are under way.
  const Place& from = was_playing && !is_live_ ? shown_ : last_.place;
  Position position = wanted_.value_or(from.position);
  // How long a file is shows only once it has been read from.
  const bool is_known = position.file == from.position.file && position.frame != last_frame;
  const std::int64_t length = is_known ? from.info.frame_count : 1;
  position.frame = (is_known ? position.frame : 0) + frames;
  if (position.frame < 0) {
    position = {position.file - 1, last_frame};
  } else if (length > 0 && position.frame >= length && (position.file + 1 < playlist_.files())) {
    position = {position.file + 1, 0};
  }
  if (position.file >= 0) go_to(position);
}

void Player::jump(int steps) {
  const Lock lock(mutex_);
  if (is_live_) return;
  if (playlist_.files() > 1) return go_to({heading().file + steps, 0});
  const double frames = 10 * std::max(last_.place.info.frame_rate, 1.0);
  if (heading().frame != last_frame) go_to({0, heading().frame + std::llround(steps * frames)});
}

void Player::seek(double share) {
  const Lock lock(mutex_);
  if (is_live_) return;
  const auto among = [&](std::int64_t count) {
    return std::llround(std::clamp(share, 0.0, 1.0) * static_cast<double>(count - 1));
  };
  if (playlist_.files() > 1) return go_to({static_cast<int>(among(playlist_.files())), 0});
  const SourceInfo& info = last_.place.info;
  if (share < 1) return go_to({0, among(info.frame_count)});
  if (!is_endless_) go_to({0, last_frame});
}

void Player::seek(Position position) {
  const Lock lock(mutex_);
  if (!is_live_) go_to(position);
}

void Player::set_options(const Options& options) {
  const Lock lock(mutex_);
  // An alignment that begins in the middle still belongs to the first frame.
  const auto& before = preparation_.options;
  must_restart_ = must_restart_ || (before && before->align != options.align && unsent_.empty());
  preparation_.options = std::make_shared<Options>(options);
  wants_repeat_ = true;
  changed_.notify_all();
}

void Player::set_stand_ins(std::shared_ptr<const StandIns> stand_ins) {
  const Lock lock(mutex_);
  // Before the first settings, and just before later ones, there is no need to.
  wants_repeat_ = wants_repeat_ || !stand_ins->empty();
  preparation_.stand_ins = std::move(stand_ins);
  changed_.notify_all();
}

void Player::set_path(std::shared_ptr<const CameraPath> path) {
  const Lock lock(mutex_);
  if (path == preparation_.path) return;
  preparation_.path = std::move(path);
  wants_repeat_ = must_restart_ = true;
  changed_.notify_all();
}

Player::Ticket Player::take_ticket(std::int64_t number) {
  const Lock lock(mutex_);
  Ticket ticket;
  // Earlier ones are live frames that the pipeline dropped.
  for (; !under_way_.empty() && under_way_.front().number <= number; under_way_.pop_front())
    ticket = under_way_.front();
  if (!ticket.is_lead_in) shown_ = ticket.place;
  changed_.notify_all();
  return ticket;
}

Player::Ticket Player::halt() {
  const Lock lock(mutex_);
  playing_ = false;
  // A later frame may have been read already, and is gone with the pipeline.
  if (!is_live_ && !under_way_.empty()) shown_ = under_way_.front().place;
  is_ahead_ = !is_live_ && shown_.position != last_.place.position;
  if (is_ahead_) last_.place = shown_;
  return {.place = last_.place, .own = under_way_.empty() ? Frame{} : under_way_.front().own};
}

std::string Player::outage() const {
  const Lock lock(mutex_);
  return outage_;
}

bool Player::next(Frame& frame, ImageAllocator& allocator) {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return cancelled_ || preparation_.options != nullptr; });
  while (!cancelled_) {
    if (unsent_.empty()) {
      prepare_next(lock, allocator);
      continue;
    }
    const Position position = unsent_.front();
    const bool is_lead_in = unsent_.size() > 1;
    std::optional<Frame> read = is_lead_in ? read_lead_in(lock, position, allocator) : frame_;
    unsent_.pop_front();
    if (!read) continue;
    frame = *read;
    frame.index = ++last_.number;
    frame.starts_sequence = std::exchange(must_restart_, false);
    Ticket& ticket = under_way_.emplace_back(last_);
    ticket.is_lead_in = is_lead_in;
    ticket.own = {.image = frame.image, .info = frame.info};
    if (is_endless_ || !last_.place.error.empty()) return true;

    ticket.has_stand_in = preparation_.stand_ins->contains(position);
    preparer_.follow(preparation_);
    lock.unlock();
    const std::string problem = preparer_.prepare(position, frame, allocator);
    lock.lock();
    if (!problem.empty()) ticket.place.error = problem;
    return true;
  }
  return false;
}

void Player::prepare_next(Lock& lock, ImageAllocator& allocator) {
  const Fetched fetched = is_live_ ? fetch_live(lock, allocator) : fetch_stored(lock, allocator);
  const bool resends = fetched == Fetched::nothing;
  if (cancelled_ || (resends && (!wants_repeat_ || frame_.image.empty()))) return;
  wants_repeat_ = false;
  last_.is_repeat = fetched != Fetched::new_frame;
  must_restart_ = must_restart_ || frame_.starts_sequence || resends;
  // The demo cannot seek, and draws its way from the start to any earlier frame.
  if (!is_endless_ && last_.place.error.empty()) {
    preparer_.follow(preparation_);
    const std::vector<Position> before = preparer_.lead_in(last_.place, must_restart_);
    unsent_.assign(before.begin(), before.end());
  }
  unsent_.push_back(last_.place.position);
}

std::optional<Frame> Player::read_lead_in(Lock& lock, Position position,
                                          ImageAllocator& allocator) {
  lock.unlock();
  std::optional<Frame> frame;
  try {
    frame = playlist_.read(position, allocator);
  } catch (const Error&) {
    // It is reported when that frame itself is looked at.
  }
  lock.lock();
  return frame;
}

/// It reads while paused too, or else old frames would pile up in the camera or the socket.
Player::Fetched Player::fetch_live(Lock& lock, ImageAllocator& allocator) {
  if (!outage_.empty()) {
    if (changed_.wait_for(lock, 500ms, [&] { return cancelled_ || wants_repeat_; }) &&
        (cancelled_ || !frame_.image.empty()))
      return Fetched::nothing;
  }
  const Position position{0, last_.place.position.frame + (frame_.image.empty() ? 0 : 1)};
  lock.unlock();
  std::optional<Frame> frame;
  std::string outage = "the source has ended";
  try {
    frame = playlist_.read(position, allocator);
  } catch (...) {
    outage = diagnostic_of().sentence;
  }
  lock.lock();
  if (!frame && outage_.empty()) outage_ = outage;
  if (!frame) return Fetched::nothing;
  frame->starts_sequence = !std::exchange(outage_, {}).empty() || !playing_;
  if (!std::exchange(wanted_, {}) && !playing_) return Fetched::nothing;
  frame_ = std::move(*frame);
  last_.place = playlist_.place_of(position);
  return Fetched::new_frame;
}

Player::Fetched Player::fetch_stored(Lock& lock, ImageAllocator& allocator) {
  // A slider that is dragged asks for more frames than can be made. Only the last wish counts.
  changed_.wait(lock, [&] {
    return cancelled_ || (playing_ ? under_way_.size() < max_under_way
                                   : under_way_.empty() && (wanted_.has_value() || wants_repeat_));
  });
  if (cancelled_) return Fetched::nothing;
  preparer_.follow(preparation_);
  if (preparer_.renew_planes()) is_ahead_ = true;
  if (std::exchange(is_ahead_, false) && !wanted_) wanted_ = last_.place.position;
  if (!wanted_) return playing_ && advance(lock, allocator) ? Fetched::new_frame : Fetched::nothing;

  const Position wanted = *wanted_;
  const Position before = last_.place.position;
  const bool had_frame = !frame_.image.empty();
  Position position = wanted;
  // A video's length is an estimate, which a miss corrects.
  while (!load(lock, position, allocator))
    position.frame = playlist_.place_of(position).info.frame_count - 1;
  if (wanted_ == wanted) wanted_.reset();
  due_ = Clock::now();
  return had_frame && position == before ? Fetched::same_frame : Fetched::new_frame;
}

bool Player::advance(Lock& lock, ImageAllocator& allocator) {
  const Position from = last_.place.position;
  const double previous_time = frame_.time;
  const std::optional<Position> next =
      last_.place.has_axes() ? last_.place.step(1) : Position{from.file, from.frame + 1};
  if (!last_.place.error.empty() || !next || !load(lock, *next, allocator)) {
    if (from.file + 1 == playlist_.files() || (last_.place.has_axes() && last_.place.siblings)) {
      last_.place.info.frame_count = playlist_.place_of(from).info.frame_count;
      playing_ = false;
      return false;
    }
    load(lock, {from.file + 1, 0}, allocator);
  }
  wait_until_due(lock, previous_time);
  return true;
}

void Player::wait_until_due(Lock& lock, double previous_time) {
  const double gap = frame_.time - previous_time;
  const double rate =
      last_.place.info.frame_rate > 0 ? last_.place.info.frame_rate : pages_a_second;
  due_ += std::chrono::duration_cast<Clock::duration>(
      std::chrono::duration<double>(gap > 0 ? gap : 1 / rate));
  // A slow frame is made up for, but not a pause or a slow filter.
  if (Clock::now() > due_ + 150ms) due_ = Clock::now();
  changed_.wait_until(lock, due_, [&] { return cancelled_ || !playing_ || wanted_.has_value(); });
}

/// False if the file ends before that frame.
bool Player::load(Lock& lock, Position position, ImageAllocator& allocator) {
  lock.unlock();
  const Clock::time_point start = Clock::now();
  std::optional<Frame> frame;
  std::string error;
  try {
    frame = preparer_.read(position, allocator);
    if (!frame && position.frame == 0) error = "the file has no frames";
  } catch (...) {
    error = diagnostic_of().sentence;
  }
  lock.lock();
  if (!frame && error.empty()) return false;
  // A file that fails has no last frame to find.
  if (position.frame == last_frame) position.frame = 0;
  frame_ = frame.value_or(placeholder());
  frame_.starts_sequence = position != last_.place.step(1);
  last_.place = playlist_.place_of(position);
  last_.place.error = error;
  last_.read_seconds = std::chrono::duration<double>(Clock::now() - start).count();
  if (!error.empty()) playing_ = false;
  return true;
}

}  // namespace fourcorner::app::viewer
