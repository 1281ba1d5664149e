// Declaring verbs and their arguments. A verb file looks like this:
//
//   void AddCountVerb(Command& program) {
//     Command& verb = program.AddVerb("count", "Count a table's rows");
//     auto& args = verb.NewArguments<CountArguments>();
//     args.table.Declare(verb);
//     verb.Option("--limit", "N", Into(args.limit, 1), "Stop at this many");
//     verb.Run([&args](Context& context) { return Count(args, context); });
//   }

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/arguments.h"
#include "cli/context.h"

namespace CLI {
class App;
}  // namespace CLI

namespace rowloom::cli {

// The program, or one of its verbs. Only "-h" and words that start with "--" are options, so
// negative ids and queries such as "-cat dog" are plain arguments.
class Command {
 public:
  enum class Need { kOptional, kRequired };

  // Lets `declare` add the verbs, runs the one that the words name, and returns the exit code:
  // 0, 1 if the verb failed, or 2 if the words were wrong. A failure prints one message.
  static int Main(const std::vector<std::string>& words, Context& context,
                  const std::function<void(Command&)>& declare);

  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  // A verb may have verbs of its own, as "crowd" has "select".
  Command& AddVerb(const std::string& name, const std::string& summary);

  // A place for parsed arguments that lives as long as the verb.
  template <typename Arguments>
  Arguments& NewArguments() {
    auto arguments = std::make_shared<Arguments>();
    keep_alive_.emplace_back([arguments] {});
    return *arguments;
  }

  // A positional argument. One whose target is a list takes all the remaining words.
  void Argument(const std::string& name, Target target, const std::string& help,
                Need need = Need::kRequired);
  // "--name VALUE". One whose target is a list may be repeated.
  void Option(const std::string& name, const std::string& value_name, Target target,
              const std::string& help, Need need = Need::kOptional);
  void Flag(const std::string& name, bool& target, const std::string& help);
  // Refuses two declared options or arguments together.
  void Exclude(const std::string& one, const std::string& other);
  // Text for the end of --help.
  void Footer(const std::string& text);

  // If a host serves the database in the folder that the words put here, it runs the verb.
  void RunInHostOf(const std::string& folder) { database_ = &folder; }

  void Run(std::function<absl::Status(Context&)> action);

 private:
  Command(CLI::App& app, const Command*& chosen) : app_(app), chosen_(chosen) {}

  int Execute(const std::vector<std::string>& words, Context& context) const;

  CLI::App& app_;
  const Command*& chosen_;  // The verb that the words name.
  const std::string* database_ = nullptr;
  std::function<absl::Status(Context&)> action_;
  std::vector<std::unique_ptr<Command>> verbs_;
  std::vector<std::function<void()>> keep_alive_;
};

}  // namespace rowloom::cli
