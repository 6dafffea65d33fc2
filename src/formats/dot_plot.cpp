#include "formats/dot_plot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <utility>

#include "backend/host_loops.hpp"

namespace warpwheel::detail {
namespace {

constexpr double plot_size = 800;

struct PlotColour {
  const char* code;
  const char* label;
  u64 least_percent = 0;  // of an alignment's identity
};

struct PlotShade {
  double fraction;  // the least fraction of a full cell that gets this shade
  double opacity;
};

// The colours of each list are distinct to the colour-blind too. Later ones are drawn on top.
constexpr std::array<PlotColour, 2> strand_colours{
    {{"#0072b2", "forward"}, {"#d55e00", "reverse"}}};
constexpr std::array<PlotColour, 4> identity_colours{{{"#f2b01e", "under 90%", 0},
                                                      {"#e1552f", "90 to 95%", 90},
                                                      {"#9c2a8f", "95 to 99%", 95},
                                                      {"#14146e", "99% or more", 99}}};
constexpr std::array<PlotShade, 4> match_shades{
    {{0, 0.12}, {0.002, 0.15}, {0.02, 0.35}, {0.15, 1}}};
constexpr std::array<PlotShade, 2> alignment_shades{{{0, 0.3}, {0.1, 1}}};

/// The length of the UTF-8 character at the front, if XML can hold it; else 0.
size_t character_bytes(std::string_view text) {
  constexpr size_t longest = 4;
  const char* next = text.data();
  if (utf8::find_invalid(next, next + min_of(text.size(), longest)) == next) return 0;
  const u32 point = utf8::unchecked::next(next);
  return point < ' ' || point == 0xFFFE || point == 0xFFFF ? 0 : next - text.data();
}

/// A name as XML text of at most `most` characters. A long name loses its middle.
std::string label(std::string_view name, size_t most) {
  std::vector<std::string_view> characters;
  for (size_t size = 0; !name.empty(); name.remove_prefix(max_of<size_t>(size, 1))) {
    size = character_bytes(name);
    characters.push_back(size == 0        ? "?"
                         : name[0] == '&' ? "&amp;"
                         : name[0] == '<' ? "&lt;"
                         : name[0] == '>' ? "&gt;"
                                          : name.substr(0, size));
  }
  if (characters.size() > most)
    *characters.erase(characters.begin() + most / 2, characters.end() - (most + 1) / 2) = "…";
  return fmt::format("{}", fmt::join(characters, ""));
}

std::string as_length(double letters) {
  const int unit = letters >= 1e9 ? 3 : letters >= 1e6 ? 2 : letters >= 1e3 ? 1 : 0;
  return fmt::format("{:g}{}", letters / std::pow(1000, unit),
                     std::array{"", " k", " M", " G"}[unit]);
}

/// Draws ticks and the title on the near side, and the records' bounds and names on the far side.
std::string draw_axis(const PlotAxis& axis, bool is_upright) {
  const double total = static_cast<double>(max_of<u64>(axis.length, 1));
  const auto place = [&](double letters) {
    return (is_upright ? total - letters : letters) * plot_size / total;
  };
  std::string text;
  const auto out = std::back_inserter(text);
  const double power = std::pow(10, std::floor(std::log10(std::max(total / 8, 1.0))));
  const double step = power * (total / power <= 8    ? 1
                               : total / power <= 16 ? 2
                               : total / power <= 40 ? 5
                                                     : 10);
  for (int tick = 0; tick * step <= total; ++tick) {
    const double at = place(tick * step);
    if (is_upright) {
      fmt::format_to(
          out,
          R"(<path d="M0 {0:.1f}h-5" stroke="#333"/><text x="-8" y="{0:.1f}" dy="4" text-anchor="end">{1}</text>)",
          at, as_length(tick * step));
    } else {
      fmt::format_to(
          out,
          R"(<path d="M{0:.1f} 800v5" stroke="#333"/><text x="{0:.1f}" y="820" text-anchor="middle">{1}</text>)",
          at, as_length(tick * step));
    }
    text += '\n';
  }
  double last_named = -plot_size;
  for (const PlotAxis::Record& record : axis.long_records) {
    const double start = place(static_cast<double>(record.start));
    const double end = place(static_cast<double>(record.start + record.length));
    if (is_upright) {
      fmt::format_to(out, R"(<path d="M0 {:.1f}h800M0 {:.1f}h800" stroke="#ddd"/>)", start, end);
    } else {
      fmt::format_to(out, R"(<path d="M{:.1f} 0v800M{:.1f} 0v800" stroke="#ddd"/>)", start, end);
    }
    if (const double middle = (start + end) / 2; std::abs(middle - last_named) >= 13) {
      last_named = middle;
      const std::string name =
          label(record.name, is_upright ? 22 : max_of<size_t>(22, (end - start) / 7.5));
      if (is_upright) {
        fmt::format_to(out, R"(<text x="806" y="{:.1f}" dy="4">{}</text>)", middle, name);
      } else if (std::abs(end - start) >= 160) {
        fmt::format_to(out, R"(<text x="{:.1f}" y="-8" text-anchor="middle">{}</text>)", middle,
                       name);
      } else {
        fmt::format_to(out,
                       R"x(<text transform="translate({:.1f} -6) rotate(-60)" dy="4">{}</text>)x",
                       middle, name);
      }
    }
    text += '\n';
  }
  return text +
         fmt::format(R"(<text transform="{}" font-size="15" text-anchor="middle">{}: {}{}</text>)",
                     is_upright ? "translate(-66 400) rotate(-90)" : "translate(400 848)",
                     is_upright ? "query" : "reference", label(axis.title, 70),
                     axis.count == 1 ? "" : fmt::format(" ({} records)", axis.count));
}

/// An SVG path over the squares, `scale` pixels wide, that hold a pixel of `least_weight` or more.
/// Returns nothing if the path would be too long.
std::optional<std::string> trace(std::span<const u64> pixels, double least_weight, size_t scale) {
  constexpr auto side = static_cast<size_t>(plot_size);
  constexpr size_t most_strokes = 2500;
  std::string strokes;
  size_t count = 0;
  for (size_t row = 0; row < side; row += scale) {
    std::array<bool, side + 1> is_set{};
    for (size_t cell = 0; cell < min_of(scale, side - row) * side; ++cell)
      is_set[cell % side / scale] |= static_cast<double>(pixels[row * side + cell]) >= least_weight;
    for (size_t column = 0, end = 0; column < side; column = ++end) {
      while (is_set[end]) ++end;
      if (end == column) continue;
      if (++count > most_strokes) return std::nullopt;
      fmt::format_to(std::back_inserter(strokes), "M{} {}h{}", column * scale,
                     side - row - scale / 2, (end - column) * scale);
    }
  }
  if (strokes.empty()) return strokes;
  return fmt::format(R"(stroke-width="{}" stroke-linecap="{}" d="{}")", max_of<size_t>(2, scale),
                     scale == 1 ? "square" : "butt", strokes);
}

}  // namespace

struct DotPlot::Style {
  const char* title;
  const char* if_blank;
  std::span<const PlotColour> colours;
  std::span<const PlotShade> shades;
  size_t legend_step;

  static const Style& of(Subject subject) {
    static constexpr std::array<Style, 2> styles{
        {{"Exact matches", "no matches", strand_colours, match_shades, 100},
         {"Alignments, by identity", "no alignments", identity_colours, alignment_shades, 130}}};
    return styles[static_cast<size_t>(subject)];
  }
};

std::string plot_title(std::span<const std::string> paths) {
  const std::string first =
      paths[0] == "-" ? "standard input" : std::filesystem::path(paths[0]).filename().string();
  return paths.size() == 1 ? first : fmt::format("{} and {} more", first, paths.size() - 1);
}

std::vector<u64> PlotAxis::add(std::span<const NamedSequence> records) {
  std::vector<u64> starts(records.size());
  for (size_t r = 0; r < records.size(); ++r)
    starts[r] = std::exchange(length, length + records[r].letters.size());
  count += records.size();
  const u64 shortest = length / 160 + 1;
  std::erase_if(long_records, [&](const Record& record) { return record.length < shortest; });
  for (size_t r = 0; r < records.size(); ++r) {
    if (records[r].letters.size() >= shortest)
      long_records.push_back({std::string(records[r].name), starts[r], records[r].letters.size()});
  }
  return starts;
}

DotPlot::DotPlot(std::span<const NamedSequence> reference, std::string reference_title,
                 std::string query_title, Subject subject)
    : style_(Style::of(subject)),
      across_{std::move(reference_title)},
      up_{std::move(query_title)},
      reference_starts_(across_.add(reference)),
      column_units_(max_of<u64>(across_.length, 1) * units / side),
      weights_(style_.colours.size() * rows * side) {}

void DotPlot::add_queries(std::span<const NamedSequence> queries) {
  const bool is_blank = up_.length == 0;
  query_starts_ = up_.add(queries);
  for (; rows << row_shift_ < up_.length * units; ++row_shift_) {
    for (size_t cell = side; cell < weights_.size() && !is_blank; ++cell) {
      const size_t row = cell / side % rows;
      weights_[cell - (row - row / 2) * side] += std::exchange(weights_[cell], 0);
    }
  }
}

void DotPlot::add_matches(std::span<const Match> matches, ThreadPool& pool) {
  for_ranges(pool, matches.size(), 16384, [&](size_t begin, size_t end) {
    for (const Match& match : matches.subspan(begin, end - begin))
      draw(match, match.reverse ? 1 : 0);
  });
}

void DotPlot::add_alignments(const wga::Stretches& stretches, ThreadPool& pool) {
  const auto draw_stretch = [&](const wga::Stretch& stretch, const GenomeAlignment& own) {
    size_t colour = identity_colours.size() - 1;
    while (100 * (own.columns - own.errors) < identity_colours[colour].least_percent * own.columns)
      --colour;
    const auto length = static_cast<u64>(stretch.length);
    const u64 query = own.reverse ? own.query_end - stretch.offset.query - length
                                  : own.query_begin + stretch.offset.query;
    draw({own.query, query, own.reference, own.reference_begin + stretch.offset.reference, length,
          own.reverse},
         colour);
  };
  for_ranges(pool, stretches.size(), 16384,
             [&](size_t begin, size_t end) { stretches.for_each(begin, end, draw_stretch); });
}

void DotPlot::draw(const Match& match, size_t colour) {
  const u64 length = match.length * units;
  const u64 left = (reference_starts_[match.reference] + match.reference_offset) * units;
  const u64 bottom = (query_starts_[match.query] + match.query_offset) * units;
  for (u64 done = 0, step = 0; done < length; done += step) {
    const u64 x = left + done;
    const u64 y = bottom + (match.reverse ? length - 1 - done : done);
    const u64 left_in_row = ((match.reverse ? y : ~y) & low_bits(row_shift_)) + 1;
    step = std::min({length - done, column_units_ - x % column_units_, left_in_row});
    atomic_add(weights_[(colour * rows + (y >> row_shift_)) * side + x / column_units_], step);
  }
}

std::vector<u64> DotPlot::pixels_of(size_t colour) const {
  std::vector<u64> pixels(side * side);
  const u64 height = up_.length * units;
  for (size_t row = 0; row << row_shift_ < height; ++row) {
    const size_t target = row * side / ceil_div(height, u64{1} << row_shift_);
    for (size_t column = 0; column < side; ++column)
      pixels[target * side + column] += weights_[(colour * rows + row) * side + column];
  }
  return pixels;
}

std::string DotPlot::draw_cells() const {
  std::vector<std::vector<u64>> pixels;
  u64 most = 0;
  for (size_t colour = 0; colour < style_.colours.size(); ++colour)
    most = max_of(most, std::ranges::max(pixels.emplace_back(pixels_of(colour))));
  if (most == 0) {
    return fmt::format(R"(<text x="400" y="400" font-size="18" text-anchor="middle">{}</text>)",
                       style_.if_blank);
  }
  const auto full_weight =
      static_cast<double>(std::min({column_units_, up_.length * units / side, most}));
  std::string text;
  for (const PlotShade shade : style_.shades) {
    for (size_t colour = 0; colour < pixels.size(); ++colour) {
      // A shade with too much detail gets coarser cells, so that nothing is left out.
      size_t scale = 1;
      std::optional<std::string> path;
      while (!(path = trace(pixels[colour], max_of(1.0, shade.fraction * full_weight), scale)))
        scale *= 2;
      if (path->empty()) continue;
      text +=
          fmt::format(R"(<path stroke="{}" opacity="{:.2g}" {}/>{})", style_.colours[colour].code,
                      shade.opacity / std::sqrt(scale), *path, '\n');
    }
  }
  return text;
}

std::string DotPlot::draw_legend() const {
  std::string text;
  size_t left = 410 - style_.colours.size() * style_.legend_step / 2;
  for (const PlotColour& colour : style_.colours) {
    text += fmt::format(
        R"(<path d="M{} 870h24" stroke="{}" stroke-width="3"/><text x="{}" y="874">{}</text>{})",
        left, colour.code, left + 30, colour.label, '\n');
    left += style_.legend_step;
  }
  return text;
}

std::string DotPlot::svg() const {
  size_t longest_name = 0;
  for (const PlotAxis::Record& record : across_.long_records) {
    if (record.length * 5 < across_.length) longest_name = max_of(longest_name, record.name.size());
  }
  const size_t top = 28 + 6 * min_of<size_t>(longest_name, 22);
  return fmt::format(
      R"x(<svg xmlns="http://www.w3.org/2000/svg" width="1060" height="{0}" viewBox="-90 -{1} 1060 {0}" font-family="sans-serif" font-size="12" fill="#222">
<title>{5}</title>
<rect x="-90" y="-{1}" width="1060" height="{0}" fill="#fff"/>
{2}
{3}
<g>
{4}</g>
<rect width="800" height="800" fill="none" stroke="#333"/>
{6}</svg>
)x",
      top + 890, top, draw_axis(across_, false), draw_axis(up_, true), draw_cells(), style_.title,
      draw_legend());
}

}  // namespace warpwheel::detail
