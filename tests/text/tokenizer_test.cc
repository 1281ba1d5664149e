#include "text/tokenizer.h"

#include <random>
#include <string>
#include <vector>

#include "support/status.h"
#include "text/fold.h"
#include "text/words.h"

namespace rowloom::text {
namespace {

// The terms with "|" between them, or "+" where one is joined to the one before.
std::string Terms(std::string_view text, Analyzer analyzer = Analyzer::kStandard) {
  Tokenizer tokenizer(analyzer);
  std::string terms;
  for (const Token& token : tokenizer.Split(text)) {
    if (!terms.empty()) terms += token.joined ? '+' : '|';
    terms += tokenizer.Stem(token.text);
  }
  return terms;
}

std::string Words(std::string_view text) {
  Tokenizer tokenizer(Analyzer::kStandard);
  std::string words;
  for (const std::span<const Token> word : test::Must(GroupIntoWords(tokenizer.Split(text)))) {
    if (!words.empty()) words += '|';
    for (const Token& token : word) words += token.text;
  }
  return words;
}

TEST(Tokenizer, SplitsAtAnythingButLettersAndDigits) {
  EXPECT_EQ(Terms("Hello,  World! R2D2 (internationalization)"),
            "hello|world|r2d2|internationalization");
  EXPECT_EQ(Terms("don't e-mail 3.14 a--b c, d"), "don+t|e+mail|3+14|a|b|c|d");
  EXPECT_EQ(Terms(" \t—…!"), "");
  EXPECT_EQ(Terms(std::string_view("a\0b", 3)), "a|b");
}

TEST(Tokenizer, FoldsCaseAccentsAndWidth) {
  EXPECT_EQ(Terms("CAFÉ cafe\u0301 Straße Łódź İstanbul"), "cafe|cafe|strasse|lodz|istanbul");
  EXPECT_EQ(Terms("ＡＢＣ１２３　ﬁne ΟΔΌΣ Ёлка"), "abc123|fine|οδοσ|елка");
  EXPECT_EQ(Terms("Rowloom™ don’t soft\u00adware"), "rowloom|don+t|software");
}

TEST(Tokenizer, KeepsMarksThatSpellAnotherLetter) {
  EXPECT_EQ(Terms("ｶﾞｽ か\u3099"), "ガ+ス|が");
  EXPECT_EQ(Terms("हिन्दी भाषा"), "हिन्दी|भाषा");
}

TEST(Tokenizer, TakesUnspacedScriptsByCharacter) {
  EXPECT_EQ(Terms("舞台演绎B站，最美"), "舞+台+演+绎|b|站|最+美");
  EXPECT_EQ(Terms("한국 어 ラーメン ไทย ok🎉"), "한+국|어|ラ+ー+メ+ン|ไ+ท+ย|ok|🎉");
}

TEST(Tokenizer, EnglishStemsAndDropsPossessives) {
  EXPECT_EQ(Terms("The dog's running; Newton’s laws aren't", Analyzer::kEnglish),
            "the|dog|run|newton|law|aren+t");
  EXPECT_TRUE(Tokenizer(Analyzer::kEnglish).IsStopWord("the"));
  EXPECT_FALSE(Tokenizer(Analyzer::kEnglish).IsStopWord("dog"));
  EXPECT_FALSE(Tokenizer(Analyzer::kStandard).IsStopWord("the"));
}

TEST(Tokenizer, AsciiSplitsAsTheGeneralClassesSay) {
  for (char32_t c = 0; c < 0x80; ++c) {
    for (size_t before = 1; before < 18; ++before) {
      const std::string text = std::string(before, 'x') + static_cast<char>(c) + "y";
      const size_t expected = Classify(c) == CharacterClass::kLetter ? 1 : 2;
      ASSERT_EQ(Tokenizer(Analyzer::kStandard).Split(text).size(), expected) << int{text[before]};
    }
  }
}

TEST(Fold, FastPathsEqualIcu) {
  std::vector<std::string> pieces = {"É",  "ß",  "\u0301", "\u0338", "\u3099", "か", "ｶ", "ﾞ",
                                     "一", "龥", "䷀",     "舞",     "Ａ",     "ᄒ", "ᅡ", "™",
                                     "🎉", "㈱", "\ufe0f", "\u093c", "न",      "Σ",  "½", "\u0345"};
  const size_t others = pieces.size();
  for (int c = 0; c < 0x80; ++c) pieces.emplace_back(1, static_cast<char>(c));
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    const size_t choices = round % 2 == 0 ? pieces.size() : others + 4;
    for (size_t n = random() % 24; n > 0; --n) text += pieces[random() % choices];
    std::string fast;
    std::string general;
    AppendFolded(text, fast);
    AppendFoldedByIcu(text, general);
    ASSERT_EQ(fast, general) << text;
  }
}

TEST(GroupIntoWords, DividesRunsAndKeepsJoinedWords) {
  EXPECT_EQ(Words("舞台演绎"), "舞台|演绎");
  EXPECT_EQ(Words("e-mail,钢琴piano 学校"), "email|钢琴|piano|学校");
}

TEST(ParseAnalyzer, SuggestsANearName) {
  EXPECT_EQ(test::Must(ParseAnalyzer("english")), Analyzer::kEnglish);
  EXPECT_TRUE(test::Fails(ParseAnalyzer("englsh"), absl::StatusCode::kInvalidArgument, "english"));
}

}  // namespace
}  // namespace rowloom::text
