#include "catalog/proto_files.h"

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/io/tokenizer.h>

#include <utility>
#include <vector>

#include "base/status.h"
#include "record/proto_errors.h"
#include "record/proto_source.h"

namespace rowloom::catalog {
namespace {

namespace pb = google::protobuf;
using record::ErrorText;

// Keeps the first error, which protobuf would otherwise print.
class FirstFault : public pb::io::ErrorCollector, public pb::compiler::MultiFileErrorCollector {
 public:
  explicit FirstFault(std::string file = "") : file_(std::move(file)) {}

  void ROWLOOM_ON_PROTO_ERROR(int line, pb::io::ColumnNumber column, ErrorText text) override {
    ROWLOOM_ON_PROTO_ERROR(file_, line, column, text);
  }
  void ROWLOOM_ON_PROTO_ERROR(ErrorText file, int line, int column, ErrorText text) override {
    // A missing import is reported without a line, and then again at the line that wants it.
    if (has_line_ || (line < 0 && !status_.ok())) return;
    has_line_ = line >= 0;
    status_ =
        InvalidArgument(file, has_line_ ? Concat(":", line + 1, ":", column + 1) : "", ": ", text);
  }

  absl::Status status() const {
    return status_.ok() ? InvalidArgument("it is malformed") : status_;
  }

 private:
  std::string file_;
  absl::Status status_;
  bool has_line_ = false;
};

}  // namespace

absl::StatusOr<RecordType> ReadRecordType(std::span<const Path> roots, const std::string& file,
                                          const std::string& message) {
  pb::compiler::DiskSourceTree tree;
  for (const Path& root : roots) tree.MapPath("", root.string());
  pb::DescriptorPoolDatabase compiled(*pb::DescriptorPool::generated_pool());
  pb::compiler::SourceTreeDescriptorDatabase sources(&tree, &compiled);
  FirstFault fault;
  sources.RecordErrorsTo(&fault);
  const pb::DescriptorPool pool(&sources, sources.GetValidationErrorCollector());
  const pb::FileDescriptor* built = pool.FindFileByName(file);
  if (built == nullptr) return fault.status();

  const pb::Descriptor* type = pool.FindMessageTypeByName(Concat(built->package(), ".", message));
  if (type == nullptr) type = pool.FindMessageTypeByName(message);
  if (type == nullptr) {
    std::vector<std::string> known;
    known.reserve(built->message_type_count());
    for (int i = 0; i < built->message_type_count(); ++i) {
      known.emplace_back(built->message_type(i)->name());
    }
    return InvalidArgument(file, " has no message ", Quoted(message), Suggest(message, known));
  }
  return RecordType::FromDescriptorSet(record::SerializeWithImports(*type->file()),
                                       std::string(type->full_name()));
}

absl::Status ParseText(const std::string& name, const std::string& text, pb::Message& message,
                       pb::TextFormat::ParseInfoTree& places) {
  FirstFault fault(name);
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&fault);
  parser.WriteLocationsTo(&places);
  return parser.ParseFromString(text, &message) ? absl::OkStatus() : fault.status();
}

}  // namespace rowloom::catalog
