#include "catalogue.h"

#include <istream>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace demo {
namespace {

void SetField(const std::string& field, absl::string_view value, Package& package) {
  if (field == "Package") {
    package.set_name(std::string(value));
  } else if (field == "Description" && package.description().empty()) {
    package.set_description(std::string(value));
  } else if (field == "Section") {
    package.set_section(std::string(value));
  } else if (int64_t size = 0; field == "Size" && absl::SimpleAtoi(value, &size)) {
    package.set_size(size);
  } else if (field == "Tag") {
    for (const auto tag : absl::StrSplit(value, absl::ByAnyChar(", "), absl::SkipEmpty())) {
      package.add_tags(std::string(tag));
    }
  }
}

}  // namespace

std::vector<Package> ReadCatalogue(std::istream& in) {
  std::vector<Package> packages;
  std::string field;
  for (std::string line; std::getline(in, line);) {
    absl::string_view value = line;
    // A line that starts with a space continues the field before it.
    if (!line.starts_with(' ')) {
      field = line.substr(0, line.find(':'));
      value = absl::ClippedSubstr(value, field.size() + 1);
    }
    if (field == "Package") {
      packages.emplace_back();
      packages.back().set_id(std::ssize(packages));
    }
    if (!packages.empty()) SetField(field, absl::StripAsciiWhitespace(value), packages.back());
  }
  return packages;
}

}  // namespace demo
