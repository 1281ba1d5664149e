// crowd select and crowd check.

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "cli/command.h"
#include "cli/lines.h"
#include "cli/open.h"
#include "cli/output.h"
#include "rowloom/crowds.h"
#include "rowloom/membership.h"

namespace rowloom::cli {
namespace {

struct SelectArguments {
  ViewArguments view;
  std::string rule;
  bool ids = false;
  int repeat = 1;
  std::optional<std::string> save;
  SaveOptions save_options;
};

// Evaluates the rule once to make its tags, and then as often as it is to be timed.
absl::Status CountInto(JsonObject& report, const Crowds& crowds, const SelectArguments& args) {
  absl::StatusOr<uint64_t> count;
  const auto evaluate = [&] { return (count = crowds.Count(args.rule)).status(); };
  const absl::StatusOr<double> load_micros = MedianMicros(1, evaluate);
  if (!load_micros.ok()) return load_micros.status();
  const absl::StatusOr<double> micros = MedianMicros(args.repeat, evaluate);
  if (!micros.ok()) return micros.status();
  report.Add("count", *count).Add("micros", *micros).Add("load_micros", *load_micros);
  return absl::OkStatus();
}

absl::Status Select(const SelectArguments& args, Context& context) {
  if (!args.save && (args.save_options.live || args.save_options.rollout_percent)) {
    return absl::InvalidArgumentError(
        "--rollout and --live apply to a saved crowd; add --save NAME");
  }
  const absl::StatusOr<ViewHandle> view = args.view.Open(context);
  if (!view.ok()) return view.status();
  const absl::StatusOr<Crowds> crowds = Crowds::Open(*view, {.background = false});
  if (!crowds.ok()) return crowds.status();

  // Before the save, since the rule may name the crowd that it replaces.
  JsonObject report;
  const absl::StatusOr<IdSet> selected = args.ids ? crowds->Select(args.rule) : IdSet();
  absl::Status evaluated = args.ids ? selected.status() : CountInto(report, *crowds, args);
  if (!evaluated.ok()) return evaluated;

  if (args.save) {
    const absl::StatusOr<CrowdInfo> saved = crowds->Save(*args.save, args.rule, args.save_options);
    if (!saved.ok()) return saved.status();
    report.Add("crowd", saved->name)
        .Add("number", saved->number)
        .Add("version", saved->version)
        .Add("rollout", saved->rollout_percent)
        .Add("live", saved->live);
  }
  if (!args.ids) context.PrintLine(report.text());
  for (const RowId id : selected->ToVector()) context.PrintLine(std::to_string(id));
  return absl::OkStatus();
}

void AddSelect(Command& crowd) {
  Command& verb = crowd.AddVerb("select", "Count, list or save the rows that match a rule");
  auto& args = verb.NewArguments<SelectArguments>();
  args.view.Declare(verb);
  verb.Argument("RULE", Into(args.rule),
                "A SQL WHERE clause, such as \"age < 30 AND city = 'Oslo'\"");
  verb.Flag("--ids", args.ids, "Print the ids, one a line, in place of the count");
  verb.Option("--save", "NAME", Into(args.save), "Store the rows as this crowd's next version");
  verb.Option("--rollout", "PERCENT", Into(args.save_options.rollout_percent, 0, 100),
              "Admit this share of the saved crowd's members");
  verb.Flag("--live", args.save_options.live, "Keep the saved crowd following the table");
  verb.Option("--repeat", "N", Into(args.repeat, 1, 1'000'000),
              "Report the median time of this many evaluations");
  verb.Footer("micros is the time of one evaluation, and load_micros that of reading the fields.");
  verb.Run([&args](Context& context) { return Select(args, context); });
}

struct CheckArguments {
  DatabaseArguments database;
  std::string condition;
  std::vector<RowId> ids;
  std::optional<std::string> ids_file;
};

// A file has an id a line, as typed or as a spreadsheet saves a column.
absl::StatusOr<std::vector<RowId>> IdsToCheck(const CheckArguments& args, Terminal& terminal) {
  constexpr size_t kShownBytes = 40;
  std::vector<RowId> ids = args.ids;
  if (!args.ids_file) {
    if (ids.empty()) return absl::InvalidArgumentError("give the ids to check, or --ids FILE");
    return ids;
  }
  absl::Status read = ForEachLine(terminal, *args.ids_file, [&](std::string_view word) {
    if (word.ends_with(',')) word.remove_suffix(1);
    if (word.starts_with('"')) word.remove_prefix(1);
    if (word.ends_with('"')) word.remove_suffix(1);
    if (word.empty()) return absl::OkStatus();
    const absl::StatusOr<RowId> id = ParseId(word);
    if (!id.ok()) {
      return BadWord(absl::CHexEscape(std::string(word.substr(0, kShownBytes))),
                     "an id; give one 64-bit whole number a line, with no header");
    }
    ids.push_back(*id);
    return absl::OkStatus();
  });
  if (!read.ok()) return read;
  return ids;
}

// No process has followed the table since the last command, so live crowds may be behind it.
absl::Status CatchUpLiveCrowds(const DatabaseArguments& folder, const Membership& membership,
                               const Condition& condition, const Context& context) {
  std::vector<std::string> names;
  for (const CrowdInfo& crowd : condition.crowds()) {
    if (crowd.live) names.push_back(crowd.name);
  }
  if (names.empty()) return absl::OkStatus();
  const absl::StatusOr<Database> database = folder.Open(context);
  if (absl::IsUnavailable(database.status())) {
    context.Tell(
        absl::StrCat("live crowds are as last published, since ", database.status().message()));
    return absl::OkStatus();
  }
  if (!database.ok()) return database.status();
  const absl::Status caught_up = Crowds::CatchUp(*database, names);
  return caught_up.ok() ? membership.Reload() : caught_up;
}

absl::Status Check(const CheckArguments& args, Context& context) {
  const absl::StatusOr<std::vector<RowId>> ids = IdsToCheck(args, context.terminal());
  if (!ids.ok()) return ids.status();
  const absl::StatusOr<Membership> membership =
      Membership::Open(Membership::FolderOf(context.Resolve(args.database.folder)),
                       {.reload_interval = absl::InfiniteDuration()});
  if (!membership.ok()) {
    absl::Status opened = args.database.Open(context).status();
    if (absl::IsNotFound(opened)) return opened;
    return absl::NotFoundError(absl::StrCat("cannot check '", args.condition,
                                            "': there is no crowd in ", args.database.folder,
                                            "; save one with crowd select --save"));
  }
  const absl::StatusOr<Condition> condition = membership->Compile(args.condition);
  if (!condition.ok()) return condition.status();
  absl::Status caught_up = CatchUpLiveCrowds(args.database, *membership, *condition, context);
  if (!caught_up.ok()) return caught_up;

  const absl::StatusOr<std::vector<bool>> matches = condition->Matches(*ids);
  if (!matches.ok()) return matches.status();
  std::string line;
  for (size_t i = 0; i < ids->size(); ++i) {
    line.clear();
    absl::StrAppend(&line, "{\"id\":", (*ids)[i],
                    ",\"match\":", (*matches)[i] ? "true}" : "false}");
    context.PrintLine(line);
  }
  return absl::OkStatus();
}

void AddCheck(Command& crowd) {
  Command& verb = crowd.AddVerb("check", "Say whether ids meet a condition on saved crowds");
  auto& args = verb.NewArguments<CheckArguments>();
  args.database.Declare(verb);
  verb.Argument("CONDITION", Into(args.condition), "Such as 'young_fans == 1 && churned == 0'");
  verb.Argument("ID", Into(args.ids), "The ids to check", Command::Need::kOptional);
  verb.Option("--ids", "FILE", Into(args.ids_file), "Read ids, one a line; - is standard input");
  verb.Footer("An unknown crowd is an error. An id that no row ever had is in no crowd.");
  verb.Run([&args](Context& context) { return Check(args, context); });
}

}  // namespace

void AddCrowdVerbs(Command& program) {
  Command& crowd = program.AddVerb("crowd", "Select crowds of rows, and check membership");
  AddSelect(crowd);
  AddCheck(crowd);
}

}  // namespace rowloom::cli
