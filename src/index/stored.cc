#include "index/stored.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

namespace rowloom::index {
namespace {

// Larger blocks compress better, and make a fetch decompress more that it does not need.
constexpr size_t kBlockBytes = 32 << 10;
constexpr int kCompressionLevel = 1;

}  // namespace

absl::StatusOr<StoredBlocks> CompressDocuments(const DocumentBatch& documents) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  StoredBlocks blocks;
  std::string plain;
  for (size_t i = 0; i < documents.size();) {
    const size_t start = blocks.bytes.size();
    blocks.starts.push_back({.offset = start, .doc = i});
    plain.clear();
    while (i < documents.size() && plain.size() < kBlockBytes) {
      AppendSized(plain, documents[i++].wire);
    }
    const size_t room = ZSTD_compressBound(plain.size());
    blocks.bytes.resize(start + room);
    const size_t size = ZSTD_compressCCtx(context.get(), &blocks.bytes[start], room, plain.data(),
                                          plain.size(), kCompressionLevel);
    if (ZSTD_isError(size)) return Internal("cannot compress: ", ZSTD_getErrorName(size));
    blocks.bytes.resize(start + size);
  }
  return blocks;
}

absl::Status ReadStored(const CheckedFile& file, const Extent& block_starts, Doc first, Doc end,
                        absl::FunctionRef<void(Doc, std::string_view wire)> visit) {
  ASSIGN_OR_RETURN(const auto starts, ReadExtent<StoredBlockStart>(file, block_starts));
  std::string plain;
  auto block = std::ranges::upper_bound(starts, first, {}, &StoredBlockStart::doc) - 1;
  for (; block->doc < end; ++block) {
    ASSIGN_OR_RETURN(const std::string_view frame,
                     file.Read(block->offset, block[1].offset - block->offset));
    const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > UINT32_MAX) return file.Damaged("a block of documents has no size");
    plain.resize(size);
    if (ZSTD_decompress(plain.data(), size, frame.data(), frame.size()) != size) {
      return file.Damaged("a block of documents does not decompress");
    }
    std::string_view in = plain;
    for (Doc doc = block->doc; doc < std::min<uint64_t>(block[1].doc, end); ++doc) {
      std::string_view wire;
      if (!ConsumeSized(in, wire)) return file.Damaged("a document is cut short");
      if (doc >= first) visit(doc, wire);
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::index
