#include <fmt/format.h>

#include <charconv>
#include <map>
#include <sstream>

#include "core/input_file.hpp"
#include "core/text.hpp"
#include "core/transform_table.hpp"
#include "io/tables.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;
using Row = cv::Vec<double, TransformColumns::count>;
using RowsByFrame = std::map<double, Row>;

constexpr std::array<const char*, TransformColumns::count> column_names{
    "h11", "h12", "h13", "h21", "h22", "h23", "dz", "score"};

/// A spreadsheet may quote any cell, and a decimal comma too.
std::vector<std::string> cells_of(const std::string& line, char separator) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      cells.emplace_back();
    } else if (letter != ' ' && letter != '\r') {
      cells.back() += letter == ',' ? '.' : lower_case(letter);
    }
  }
  return cells;
}

/// A blank cell is NaN.
double number_in(const std::string& cell) {
  double value = NAN;
  const char* const end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(cell.data(), end, value);
  if (!cell.empty() && (error != std::errc() || stop != end || std::isinf(value)))
    throw InputError("'" + printable(cell) + "' is not a number");
  return value;
}

bool is_same_motion(const Row& a, const Row& b) {
  return std::equal(a.val, a.val + TransformColumns::score, b.val,
                    [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

void add_row(const std::vector<std::string>& header, const std::vector<std::string>& cells,
             RowsByFrame& rows) {
  if (cells.size() != header.size())
    throw InputError(fmt::format("it has {} cells for {} columns", cells.size(), header.size()));
  const auto cell = [&](const char* name) {
    const auto found = std::ranges::find(header, name);
    return found != header.end() ? number_in(cells[found - header.begin()]) : NAN;
  };
  Row row;
  std::ranges::transform(column_names, row.val, cell);
  if (std::abs(cell("h31")) > 0 || std::abs(cell("h32")) > 0)
    throw InputError("its transform has perspective, which aligning cannot apply");
  const double frame = cell("frame");
  if (std::isnan(frame)) throw InputError("it has no frame number");
  // The files of a recording's channels and planes each list the same frames.
  if (!is_same_motion(rows.try_emplace(frame, row).first->second, row))
    throw InputError(fmt::format("frame {} has had another transform before", frame));
}

void add_table(const fs::path& file, RowsByFrame& rows) {
  if (std::error_code absent; fs::exists(file, absent) && !fs::is_regular_file(file, absent))
    throw InputError("expected a file");
  std::istringstream text(InputFile(file).read(1 << 30));
  std::string line;
  std::getline(text, line);
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  const char separator = line[std::min(line.find_first_of(",;\t"), line.size())];
  const std::vector<std::string> header = cells_of(line, separator);
  const auto has = [&](const char* name) { return std::ranges::count(header, name) > 0; };
  if (!has("frame") ||
      !std::all_of(column_names.begin(), column_names.begin() + TransformColumns::dz, has))
    throw InputError("expected a CSV file with the columns frame and h11 to h23");
  if (has("inliers") && !has("score"))
    throw InputError("it has the transforms of matches, and not those of aligning");
  for (int number = 2; std::getline(text, line); ++number) {
    const std::vector<std::string> cells = cells_of(line, separator);
    try {
      if (!std::ranges::all_of(cells, &std::string::empty)) add_row(header, cells, rows);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
  }
}

void add_folder(const fs::path& folder, RowsByFrame& rows) {
  std::error_code problem;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, problem)) {
    const std::string name = file.path().filename();
    try {
      if (lower_case(name).ends_with(".csv") && !name.starts_with('.')) add_table(file, rows);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  }
  if (problem) throw InputError(problem.message());
}

}  // namespace

cv::Mat1d read_transforms(const fs::path& path) {
  RowsByFrame rows;
  std::error_code absent;
  fs::is_directory(path, absent) ? add_folder(path, rows) : add_table(path, rows);
  if (rows.empty()) throw InputError("it holds no transforms");
  cv::Mat1d table;
  for (const auto& [frame, row] : rows) {
    const double expected = rows.begin()->first + table.rows;
    if (frame != expected) throw InputError(fmt::format("it lacks frame {}", expected));
    table.push_back(cv::Mat1d(row.t()));
  }
  return table;
}

}  // namespace fourcorner::io
