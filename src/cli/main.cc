#include <iostream>

#include "cli/command.h"

namespace rowloom::cli {

// Each is defined in the file of its name.
void AddCrowdVerbs(Command& program);
void AddImportVerb(Command& program);
void AddRowVerbs(Command& program);
void AddSearchVerbs(Command& program);

namespace {

void AddVerbs(Command& program) {
  AddImportVerb(program);
  AddRowVerbs(program);
  AddSearchVerbs(program);
  AddCrowdVerbs(program);
}

}  // namespace
}  // namespace rowloom::cli

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  return rowloom::cli::Command::Main({argv + 1, argv + argc}, rowloom::cli::AddVerbs);
}
