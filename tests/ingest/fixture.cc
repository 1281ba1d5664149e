#include "ingest/fixture.h"

#include <zlib.h>

#include <sstream>

namespace rowloom::test {

absl::StatusOr<ImportReport> Site::Import(const Files& files, const ImportOptions& options,
                                          const ingest::Budget& budget) const {
  ASSIGN_OR_RETURN(const auto importer, ingest::Importer::Begin(database, "t", options, budget));
  for (const auto& [name, content] : files) {
    std::istringstream stream(content);
    RETURN_IF_ERROR(importer->Read(format::StreamSource(stream, name)));
  }
  return importer->Commit();
}

std::string Site::Export(const ViewOptions& options) const {
  std::ostringstream out;
  Must(Must(ViewHandle::Open(Must(database.OpenTable("t")), options)).Export(out));
  return out.str();
}

std::string Loaded(const Files& files, const ImportOptions& options) {
  const Site site;
  const absl::Status status = site.Import(files, options).status();
  if (status.ok()) return site.Export();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << status;
  EXPECT_THAT(site.database.TableNames(), testing::IsEmpty());
  return std::string(status.message());
}

std::string Gzip(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace rowloom::test
