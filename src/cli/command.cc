#include "cli/command.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <utility>

#include "cli/socket/client.h"

namespace rowloom::cli {
namespace {

// CLI11 reads "-cat" as three short options and "[a,b]" as a list. Such words pass through it
// behind this character.
constexpr char kShield = '\x01';

std::string Shielded(const std::string& word) {
  const bool is_option = word == "-h" || word.starts_with("--");
  return !is_option && word.find_first_of("-[+\x01") == 0 ? kShield + word : word;
}

CLI::Option* AddTarget(CLI::App& app, const std::string& name, Target target,
                       const std::string& help, Command::Need need) {
  const CLI::callback_t store = [name, set = std::move(target.set)](const CLI::results_t& words) {
    for (const std::string& word : words) {
      const absl::Status stored = set(word.starts_with(kShield) ? word.substr(1) : word);
      if (!stored.ok()) throw CLI::ValidationError(name, std::string(stored.message()));
    }
    return true;
  };
  return app.add_option(name, store, help)->required(need == Command::Need::kRequired);
}

int Fail(const Context& context, int exit_code, std::string message) {
  std::erase(message, kShield);
  context.Tell(message);
  return exit_code;
}

int Finish(Context& context, const absl::Status& outcome) {
  // If the output broke, that is why the verb failed.
  absl::Status status = context.Flush();
  status.Update(outcome);
  return status.ok() ? 0 : Fail(context, 1, std::string(status.message()));
}

int FailUsage(const Context& context, const CLI::App& program, const CLI::ParseError& error) {
  const CLI::App* app = &program;
  std::string path = program.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }
  std::string cause = error.what();
  const std::vector<std::string> unknown = app->remaining();
  if (app->get_require_subcommand_min() > 0) {
    cause = unknown.empty() ? "a verb is required" : "there is no verb '" + unknown.front() + "'";
  } else if (!unknown.empty()) {
    cause = "unexpected argument '" + unknown.front() + "'";
  }
  return Fail(context, 2, cause + "; see `" + path + " --help`");
}

}  // namespace

int Command::Main(const std::vector<std::string>& words, Context& context,
                  const std::function<void(Command&)>& declare) {
  CLI::App app("Rows in, live search and crowds out.", "rowloom");
  app.set_version_flag("--version", std::string("rowloom " ROWLOOM_VERSION));
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  app.get_formatter()->label("Positionals", "Arguments");
  const Command* chosen = nullptr;
  Command program(app, chosen);
  declare(program);

  std::vector<std::string> reversed;  // As CLI11 takes them.
  for (size_t i = words.size(); i-- > 0;) reversed.push_back(Shielded(words[i]));
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    app.exit(request, context.out(), context.out());
    return Finish(context, absl::OkStatus());
  } catch (const CLI::ParseError& error) {
    return FailUsage(context, app, error);
  }
  return chosen->Execute(words, context);
}

int Command::Execute(const std::vector<std::string>& words, Context& context) const {
  if (database_ != nullptr && !database_->empty() && !context.hosted()) {
    const absl::StatusOr<int> exit_code = RunInHost(*database_, words, context.terminal());
    if (exit_code.ok()) return *exit_code;
    if (!absl::IsNotFound(exit_code.status())) return Finish(context, exit_code.status());
  }
  return Finish(context, action_(context));
}

Command& Command::AddVerb(const std::string& name, const std::string& summary) {
  app_.require_subcommand(1);
  CLI::App* verb = app_.add_subcommand(name, summary)->group("Verbs");
  return *verbs_.emplace_back(new Command(*verb, chosen_));
}

void Command::Argument(const std::string& name, Target target, const std::string& help, Need need) {
  const bool is_list = target.is_list;
  CLI::Option* argument = AddTarget(app_, name, std::move(target), help, need);
  if (is_list) argument->expected(1, -1)->allow_extra_args();
}

void Command::Option(const std::string& name, const std::string& value_name, Target target,
                     const std::string& help, Need need) {
  const bool is_list = target.is_list;
  CLI::Option* option = AddTarget(app_, name, std::move(target), help, need)->type_name(value_name);
  if (is_list) option->take_all();
}

void Command::Flag(const std::string& name, bool& target, const std::string& help) {
  app_.add_flag_callback(name, [&target] { target = true; }, help);
}

void Command::Exclude(const std::string& one, const std::string& other) {
  app_.get_option(one)->excludes(app_.get_option(other));
}

void Command::Footer(const std::string& text) { app_.footer(text); }

void Command::Run(std::function<absl::Status(Context&)> action) {
  action_ = std::move(action);
  app_.callback([this] { chosen_ = this; });
}

}  // namespace rowloom::cli
