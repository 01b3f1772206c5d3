// Seeded random tables, saved in random ways, must come back as they were.
#include <random>

#include "files.hpp"
#include "io/npz.hpp"

namespace shoal::testing {
namespace {

constexpr unsigned kSeeds = 400;

// The engine is the same everywhere, but the standard's distributions are not.
class Chance {
 public:
  explicit Chance(unsigned seed) : engine_(seed) {}
  std::size_t below(std::size_t count) { return engine_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  std::string any(const Strings& items) { return items[below(items.size())]; }
  // Exact in float32, and of two decimals at most, so that none looks like thousands.
  double number() { return (static_cast<double>(below(80'000)) - 40'000) / 4; }

 private:
  std::mt19937 engine_;
};

using Grid = std::vector<Strings>;

std::string joined(const Grid& rows) {
  Strings lines;
  for (const Strings& row : rows) lines.push_back(fmt::format("{}", fmt::join(row, ",")));
  return fmt::format("{}", fmt::join(lines, "/"));
}

// The first column has numbers, and the last labels.
Grid random_table(Chance& chance, std::size_t rows) {
  const Strings words{"red", "new york", "a,b", "say \"hi\"", "x;y", "gr\u00FCn"};
  std::vector<bool> is_text{false};
  for (std::size_t more = 1 + chance.below(5); more > 0; --more)
    is_text.push_back(chance.one_in(3));
  Grid table(rows);
  for (Strings& row : table) {
    for (const bool text : is_text) {
      row.push_back(text ? chance.any(words) : fmt::format("{}", chance.number()));
      if (row.size() > 1 && chance.one_in(10)) row.back() = "?";
    }
    row.emplace_back((&row - table.data()) % 2 == 0 ? "no" : "yes");
  }
  return table;
}

class TextWriter {
 public:
  explicit TextWriter(Chance& chance)
      : chance_(&chance),
        separator_(chance.any({",", ";", "\t", "|", " ", "   "})),
        end_(chance.any({"\n", "\r\n", "\r"})),
        decimal_commas_(chance.one_in(2)),
        quote_all_(chance.one_in(4)),
        trailing_(chance.one_in(4)) {}

  std::string write(const Grid& table, bool header) {
    std::string text = chance_->one_in(3) ? "Results" + end_ + end_ : "";
    if (header) {
      Strings names;
      while (names.size() < table[0].size()) names.push_back(fmt::format("c {}", names.size()));
      text += line(names);
    }
    for (const Strings& row : table) {
      text += line(row);
      if (chance_->one_in(20)) text += chance_->any({"", "  ", "# a \"note, here"}) + end_;
    }
    if (chance_->one_in(2)) text.resize(text.size() - end_.size());
    return text;
  }

 private:
  std::string line(Strings cells) {
    for (std::string& cell : cells) {
      if (cell == "?") cell = chance_->any({"?", "NA", "NaN", separator_[0] == ' ' ? "?" : ""});
      if (decimal_commas_) std::ranges::replace(cell, '.', ',');
      if (quote_all_ || cell.find_first_of({separator_[0], '"'}) != std::string::npos) {
        std::string quoted = "\"";
        for (const char character : cell) quoted.append(character == '"' ? 2 : 1, character);
        cell = quoted + '"';
      }
      if (chance_->one_in(10)) cell = fmt::format(" {} ", cell);
    }
    return fmt::format("{}{}{}", fmt::join(cells, separator_), trailing_ ? separator_ : "", end_);
  }

  Chance* chance_;
  std::string separator_;
  std::string end_;
  bool decimal_commas_;
  bool quote_all_;
  bool trailing_;
};

// The text has no character beyond Latin-1.
std::string encoded(Chance& chance, const std::string& utf8) {
  std::vector<double> codes;
  for (std::size_t i = 0; i < utf8.size(); ++i) {
    const auto byte = static_cast<unsigned char>(utf8[i]);
    codes.push_back(byte == 0xC3 ? static_cast<unsigned char>(utf8[++i]) + 0x40 : byte);
  }
  return chance.any({utf8, "\uFEFF" + utf8,
                     std::string("\xFF\xFE\0\0", 4) + bytes_of<std::uint32_t>(codes),
                     "\xFF\xFE" + bytes_of<std::uint16_t>(codes),
                     "\xFE\xFF" + bytes_of<std::uint16_t>(codes, true)});
}

std::string packed(Chance& chance, const std::string& bytes) {
  if (!chance.one_in(3)) return bytes;
  const std::size_t cut = chance.below(bytes.size());
  return chance.one_in(2) ? gzipped(bytes)
                          : gzipped(bytes.substr(0, cut)) + gzipped(bytes.substr(cut));
}

TEST(RoundTrip, TextTables) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Chance chance(seed);
    // The long ones cross the reader's chunks.
    const Grid table = random_table(chance, seed % 40 == 0 ? 30'000 : 8 + chance.below(40));
    const bool header = chance.one_in(2);
    const std::string text = TextWriter(chance).write(table, header);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, text.substr(0, 400)));
    const RawTable read = read_bytes(packed(chance, encoded(chance, text)));
    ASSERT_EQ(read.columns.named, header);
    ASSERT_TRUE(cells_of(read) == joined(table)) << cells_of(read).substr(0, 400);
  }
}

TEST(RoundTrip, Libsvm) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Chance chance(seed);
    const std::size_t width = 1 + chance.below(12);
    const std::size_t first = chance.below(2);
    Grid table(1 + chance.below(30));
    std::string text;
    for (Strings& row : table) {
      const std::string label = chance.any({"+1", "-1", "2.5", "cat"});
      text += label;
      for (std::size_t i = 0; i < width; ++i) {
        const bool written = &row == table.data() || chance.one_in(3);
        row.push_back(fmt::format("{}", written ? chance.number() * (i == 1 ? 4097 : 1) : 0));
        if (written) text += fmt::format("{}{}:{}", chance.any({" ", "\t"}), first + i, row.back());
      }
      row.push_back(label);
      text += chance.any({"\n", " \r\n", " # note 1:2\n", "\n\n"});
    }
    ASSERT_EQ(cells_of(read_bytes(packed(chance, encoded(chance, text)))), joined(table)) << text;
  }
}

struct NumberType {
  const char* numpy;
  char idx;  // 0 where that format lacks it
  std::string (*write)(const std::vector<double>&, bool);
};

constexpr std::array kTypes{
    NumberType{"u1", 8, bytes_of<std::uint8_t>},  NumberType{"i1", 9, bytes_of<std::int8_t>},
    NumberType{"u2", 0, bytes_of<std::uint16_t>}, NumberType{"i2", 11, bytes_of<std::int16_t>},
    NumberType{"u4", 0, bytes_of<std::uint32_t>}, NumberType{"i4", 12, bytes_of<std::int32_t>},
    NumberType{"u8", 0, bytes_of<std::uint64_t>}, NumberType{"i8", 0, bytes_of<std::int64_t>},
    NumberType{"f4", 13, bytes_of<float>},        NumberType{"f8", 14, bytes_of<double>}};

double random_value(Chance& chance, char kind) {
  if (kind == 'f') return chance.number();
  return static_cast<double>(chance.below(256)) - (kind == 'i' ? 128 : 0);
}

TEST(RoundTrip, Arrays) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Chance chance(seed);
    const NumberType& type = kTypes.at(chance.below(kTypes.size()));
    const std::size_t rows = seed % 40 == 0 ? 20'000 : 1 + chance.below(30);
    const std::size_t width = 1 + chance.below(6);
    Grid table(rows);
    std::vector<double> by_row;
    std::vector<double> by_column(rows * (width + 1));
    std::vector<double> features;
    std::vector<double> labels;
    for (std::size_t cell = 0; cell < by_column.size(); ++cell) {
      const double value = random_value(chance, type.numpy[0]);
      const std::size_t column = cell % (width + 1);
      table[cell / (width + 1)].push_back(fmt::format("{}", value));
      by_row.push_back(by_column[column * rows + cell / (width + 1)] = value);
      (column < width ? features : labels).push_back(value);
    }
    const std::string wanted = joined(table);
    const auto expect = [&](const std::string& data, const std::string& apart = "") {
      EXPECT_TRUE(cells_of(read_bytes(packed(chance, data), {}, apart)) == wanted);
    };
    const bool big = chance.one_in(2);
    const std::string name = fmt::format("{}{}", big ? '>' : '<', type.numpy);
    const std::string shape = fmt::format("{}, {}", rows, width + 1);
    expect(npy(name, shape, type.write(by_row, big)));
    expect(npy(name, shape, type.write(by_column, big), true));
    expect(npy(name, fmt::format("{}, {}", rows, width), type.write(features, big)),
           npy(name, fmt::format("{},", rows), type.write(labels, big)));
    expect(to_npz({{"X", {rows, width}, features}, {"y", {rows}, labels}}));
    if (type.idx == 0) continue;
    const auto count = static_cast<double>(rows);
    expect(idx(type.idx, {count, 1, static_cast<double>(width)}, type.write(features, true)),
           idx(type.idx, {count}, type.write(labels, true)));
  }
}

}  // namespace
}  // namespace shoal::testing
