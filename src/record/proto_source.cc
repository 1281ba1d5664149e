#include "record/proto_source.h"

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>

#include "base/status.h"
#include "record/proto_errors.h"

namespace rowloom::record {
namespace {

namespace pb = google::protobuf;

// Keeps the first error, which protobuf would otherwise print.
class FirstError : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  void ROWLOOM_ON_PROTO_ERROR(int line, pb::io::ColumnNumber column, ErrorText text) override {
    status_.Update(InvalidArgument("line ", line + 1, ", column ", column + 1, ": ", text));
  }
  void ROWLOOM_ON_PROTO_ERROR(ErrorText /*file*/, ErrorText element, const pb::Message* /*proto*/,
                              ErrorLocation /*location*/, ErrorText text) override {
    status_.Update(InvalidArgument(element, ": ", text));
  }

  const absl::Status& status() const { return status_; }

 private:
  absl::Status status_;
};

void AddWithImports(const pb::FileDescriptor& file, pb::FileDescriptorSet& set) {
  const auto is_this = [&](const auto& added) { return added.name() == file.name(); };
  if (std::ranges::any_of(set.file(), is_this)) return;
  for (int i = 0; i < file.dependency_count(); ++i) AddWithImports(*file.dependency(i), set);
  file.CopyTo(set.add_file());
}

absl::StatusOr<const pb::FileDescriptor*> Build(const pb::FileDescriptorSet& set,
                                                pb::DescriptorPool& pool) {
  if (set.file().empty()) return InvalidArgument("the descriptor set is empty");
  const pb::FileDescriptor* last = nullptr;
  for (const pb::FileDescriptorProto& file : set.file()) {
    FirstError error;
    last = pool.BuildFileCollectingErrors(file, &error);
    if (last == nullptr) return error.status();
  }
  return last;
}

}  // namespace

std::string SerializeWithImports(const pb::FileDescriptor& file) {
  pb::FileDescriptorSet set;
  AddWithImports(file, set);
  return set.SerializeAsString();
}

absl::StatusOr<const pb::FileDescriptor*> BuildFromDescriptorSet(std::string_view files,
                                                                 pb::DescriptorPool& pool) {
  pb::FileDescriptorSet set;
  if (!set.ParseFromArray(files.data(), static_cast<int>(files.size()))) {
    return InvalidArgument("the descriptor set is malformed");
  }
  return Build(set, pool);
}

absl::StatusOr<const pb::FileDescriptor*> BuildFromSource(std::string_view source,
                                                          pb::DescriptorPool& pool) {
  FirstError error;
  pb::io::ArrayInputStream input(source.data(), static_cast<int>(source.size()));
  pb::io::Tokenizer tokens(&input, &error);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRequireSyntaxIdentifier(true);
  pb::FileDescriptorProto file;
  parser.Parse(&tokens, &file);
  RETURN_IF_ERROR(error.status());
  file.set_name("row.proto");

  pb::FileDescriptorSet set;
  for (const std::string& name : file.dependency()) {
    const pb::FileDescriptor* known = pb::DescriptorPool::generated_pool()->FindFileByName(name);
    if (known == nullptr) {
      return InvalidArgument("the import ", Quoted(name), " is not compiled into this program");
    }
    AddWithImports(*known, set);
  }
  *set.add_file() = std::move(file);
  return Build(set, pool);
}

}  // namespace rowloom::record
