#include "cli/program.h"

#include "cli/command.h"

namespace rowloom::cli {

// Each is defined in the file of its name.
void AddCatalogVerbs(Command& program);
void AddChangeVerbs(Command& program);
void AddCrowdVerbs(Command& program);
void AddImportVerb(Command& program);
void AddRowVerbs(Command& program);
void AddSearchVerbs(Command& program);
void AddUpkeepVerbs(Command& program);

int RunProgram(const std::vector<std::string>& words, Context& context) {
  return Command::Main(words, context, [](Command& program) {
    AddImportVerb(program);
    AddRowVerbs(program);
    AddChangeVerbs(program);
    AddSearchVerbs(program);
    AddCrowdVerbs(program);
    AddCatalogVerbs(program);
    AddUpkeepVerbs(program);
  });
}

}  // namespace rowloom::cli
