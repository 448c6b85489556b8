// Numbers, encodings and what a file is recognised as.
#include <bit>
#include <charconv>
#include <clocale>
#include <random>

#include "base/print.hpp"
#include "file/gzip.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

class Text : public MeshTest {
 protected:
  double number(const std::string& word) { return read("a.obj", "v " + word + " 0 0\n").positions.values<double>()[0]; }
  std::string again(const std::string& name, std::string_view bytes) { return write(read(name, bytes), "obj"); }
};

const std::string triangle_text = "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\n";

TEST_F(Text, NumbersAreReadExactlyAndWrittenShortest) {
  std::mt19937_64 random(1);
  for (int run = 0; run < 3000; ++run) {
    std::string word = (run % 2 == 0 ? "-" : "") + std::to_string(random() >> random() % 64);
    word.insert(word.size() - random() % word.size(), ".");
    if (run % 5 == 0) word += "e" + std::to_string(static_cast<int>(random() % 560) - 280);
    const double value = std::strtod(word.c_str(), nullptr);
    ASSERT_EQ(std::bit_cast<u64>(number(word)), std::bit_cast<u64>(value)) << word;

    const auto digits = [](std::string text) {
      text = text.substr(0, text.find('e'));
      std::erase_if(text, [](char c) { return !is_digit(c); });
      return text.erase(text.find_last_not_of('0') + 1).erase(0, text.find_first_not_of('0'));
    };
    std::array<char, 40> shortest{};
    std::to_chars(shortest.begin(), shortest.end(), value, std::chars_format::scientific);
    ASSERT_EQ(std::strtod(to_text(value).c_str(), nullptr), value);
    ASSERT_EQ(digits(to_text(value)), digits(shortest.data()));
  }
  EXPECT_EQ(to_text(0.0001), "0.0001");
  EXPECT_EQ(to_text(100000.0), "100000");
  EXPECT_EQ(to_text(0.1F), "0.1");
  EXPECT_EQ(to_text(1e30F), "1e+30");
}

TEST_F(Text, IndicesOfEveryLengthAreWrittenInFull) {
  std::mt19937 random(1);
  for (u32 power = 1; power < 1'000'000'000; power *= 10) {
    for (const u32 value : {power - 1, power, 10 * power - 1, static_cast<u32>(random() % (10 * power)), no_index})
      EXPECT_EQ(to_text(value), std::to_string(value));
  }
}

TEST_F(Text, OtherSpellingsOfNumbers) {
  for (const char* word : {"+1.5", "1,5", "15E-001", "0.15D+01", ".15e1", "1,500000e+00"})
    EXPECT_EQ(number(word), 1.5) << word;
  EXPECT_EQ(number("-1.#INF00"), -INFINITY);
  EXPECT_EQ(number("Infinity"), INFINITY);
  EXPECT_TRUE(std::isnan(number("-1.#IND00")) && std::isnan(number("-nan(ind)")) && std::isnan(number("NaN")));
  for (const std::string word : {"1,2,3", "1,", "1,234.5", "0x10", "1.5f", "--1", ".", "1e"}) {
    EXPECT_EQ(refusal("a.obj", "\nv " + word + " 0 0\n"), "a.obj:2: '" + word + "' is not a number");
  }
  EXPECT_THAT(refusal("a.obj", "v 1e999 0 0\n"), HasSubstr("too large"));
}

TEST_F(Text, TheProcessLocaleDoesNotMatter) {
  struct Commas : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new Commas));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");  // Where it is installed.
  EXPECT_EQ(again("a.obj", triangle_text), triangle_text);
  std::locale::global(before);
  std::setlocale(LC_NUMERIC, "C");
}

TEST_F(Text, EncodingsAndLineEnds) {
  const auto each = [](const auto& change) {
    std::string out;
    for (const char c : triangle_text) out += change(c);
    return out;
  };
  const std::string little = each([](char c) { return std::string{c, '\0'}; });
  const std::string big = each([](char c) { return std::string{'\0', c}; });
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + triangle_text, "\xFF\xFE" + little, "\xFE\xFF" + big, little, big, triangle_text + "\x1A",
        triangle_text.substr(0, triangle_text.size() - 1), each([](char c) { return c == '\n' ? '\r' : c; }),
        each([](char c) { return c == '\n' ? " \r\n\r\n" : std::string(1, c); }),
        each([](char c) { return c == ' ' ? " \\ \r\n\t" : std::string(1, c); }),
        each([](char c) { return static_cast<char>(std::toupper(c)); })}) {
    EXPECT_EQ(again("a.obj", variant), triangle_text);
  }
  EXPECT_EQ(read("a.obj", "\xFF\xFE" + raw(u'o', u' ', u'\u00e9', char16_t{0xD83D}, char16_t{0xDE00})).parts[0].object,
            "\u00e9\U0001F600");
  EXPECT_EQ(refusal("a.obj", "v 0 0 0\rv 0 \\\r 0 0\r\nv x"), "a.obj:4: 'x' is not a number");
}

TEST_F(Text, ContentWinsOverTheExtension) {
  for (const char* format : {"obj", "ply", "stl", "glb", "obj.gz"}) {
    const std::string bytes = write(read("a.obj", triangle_text), format);
    for (const char* name : {"a.obj", "a.ply", "a.STL", "a"})
      EXPECT_EQ(again(name, bytes), triangle_text) << format << name;
  }
  EXPECT_THAT(warnings, HasSubstr("a.obj: the content is .ply"));
}

TEST_F(Text, WhatIsNoMeshIsNamed) {
  for (const char* name : {"a.obj", "a.ply", "a.stl", "a.glb", "a.fbx"}) {
    EXPECT_THAT(refusal(name, ""), HasSubstr("empty"));
    EXPECT_THAT(refusal(name, " \r\n"), HasSubstr("empty"));
    EXPECT_THAT(refusal(name, "version https://git-lfs.github.com/spec/v1\n"), HasSubstr("Git LFS"));
    EXPECT_THAT(refusal(name, "\n<!DOCTYPE html>\n<html>"), HasSubstr("HTML"));
  }
  EXPECT_THAT(refusal("a.stl", "PK\3\4...."), HasSubstr("ZIP"));
  EXPECT_THAT(refusal("a.obj", "\x89PNG\1\2"), HasSubstr("binary data"));
  EXPECT_THAT(refusal("a.obj", "Access denied\n"), HasSubstr("not an OBJ"));
  EXPECT_EQ(refusal("a.ply", "\nNot found"), "a.ply:2: a .ply file cannot start with 'Not'");
}

TEST_F(Text, Gzip) {
  std::string large;
  for (int v = 0; v < 40'000; ++v) large += "v " + std::to_string(v) + " 0 0\n";
  const std::string packed = on_threads(3, [&] { return write(read("a.obj", large), "obj.gz"); });
  EXPECT_EQ(packed, on_threads(1, [&] { return write(read("a.obj", large), "obj.gz"); }));
  EXPECT_LT(packed.size(), large.size() / 3);
  EXPECT_EQ(again("a.obj.gz", packed + packed), large + large);
  EXPECT_THAT(refusal("a.obj.gz", packed.substr(0, 500)), HasSubstr("byte 500: the gzip data is truncated"));
  EXPECT_THAT(refusal("a.obj.gz", packed.substr(0, packed.size() - 8) + "12345678"), HasSubstr("damaged"));

  const io::GzipStream::Piece zeros = io::GzipStream::pack(std::string(1 << 22, '\0'));
  std::string bomb = io::GzipStream::header();
  for (int k = 0; k < 100; ++k) bomb += zeros.packed;
  EXPECT_THAT(refusal("a.obj.gz", bomb), HasSubstr("expands more than 200 times"));
}

}  // namespace
}  // namespace meshweld::test
