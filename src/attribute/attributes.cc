#include "attribute/attributes.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace rowloom::attribute {
namespace {

using bitmap::Bitset;

constexpr size_t kLayerRatio = 4;
constexpr size_t kBaseRatio = 8;
// Rebuilding a block of this few rows costs less than keeping one more to evaluate.
constexpr size_t kTinyLayerRows = 32;

size_t RowOf(const std::vector<uint32_t>& ordinals, uint32_t ordinal) {
  return std::ranges::lower_bound(ordinals, ordinal) - ordinals.begin();
}

// The bits at these ordinals, side by side.
Bitset Gather(const Bitset& bits, std::span<const uint32_t> ordinals) {
  Bitset gathered = Bitset::Uninitialized(ordinals.size());
  const std::span<const uint64_t> from = bits.words();
  size_t row = 0;
  for (uint64_t& out : gathered.words()) {
    uint64_t word = 0;
    for (size_t bit = 0; bit < 64 && row < ordinals.size(); ++bit, ++row) {
      word |= (from[ordinals[row] / 64] >> (ordinals[row] % 64) & 1) << bit;
    }
    out = word;
  }
  return gathered;
}

}  // namespace

void Attributes::Layer::Retire(std::span<const uint32_t> retired) {
  // Readers of earlier values share `live`, so the first change copies it.
  std::optional<Bitset> next;
  for (const uint32_t ordinal : retired) {
    const size_t row = ordinals == nullptr ? ordinal : RowOf(*ordinals, ordinal);
    if (row >= block.rows() || (ordinals != nullptr && (*ordinals)[row] != ordinal) ||
        (live != nullptr && !live->Test(row))) {
      continue;
    }
    if (!next) next = live == nullptr ? Bitset(block.rows(), true) : Bitset(*live);
    next->Clear(row);
  }
  if (next) live = std::make_shared<const Bitset>(*std::move(next));
}

absl::Status Attributes::Layer::MoveInto(Update& update) const {
  const auto ordinal_of = [&](uint32_t row) {
    if (live != nullptr && !live->Test(row)) return BlockBuilder::kDrop;
    return ordinals == nullptr ? row : (*ordinals)[row];
  };
  for (uint32_t row = 0; row < block.rows(); ++row) {
    if (ordinal_of(row) != BlockBuilder::kDrop) update.put_.push_back(ordinal_of(row));
  }
  return update.builder_.AddBlock(block, ordinal_of);
}

absl::StatusOr<Attributes::Layer> Attributes::BuildBase(Update update, uint32_t ordinals) {
  ASSIGN_OR_RETURN(Block block, std::move(update.builder_).Build(ordinals));
  if (update.put_.size() == ordinals) return Layer{.block = std::move(block)};
  auto live = std::make_shared<Bitset>(ordinals);
  for (const uint32_t ordinal : update.put_) live->Set(ordinal);
  return Layer{.block = std::move(block), .live = std::move(live)};
}

absl::StatusOr<Attributes::Layer> Attributes::BuildOverlay(Update update) {
  auto ordinals = std::make_shared<std::vector<uint32_t>>(std::move(update.put_));
  std::ranges::sort(*ordinals);
  update.builder_.Renumber(
      [&](uint32_t ordinal) { return static_cast<uint32_t>(RowOf(*ordinals, ordinal)); });
  ASSIGN_OR_RETURN(Block block,
                   std::move(update.builder_).Build(static_cast<uint32_t>(ordinals->size())));
  return Layer{.block = std::move(block), .ordinals = std::move(ordinals)};
}

absl::StatusOr<Attributes> Attributes::After(Update update, uint32_t ordinals) const {
  Attributes next = *this;
  std::vector<Layer>& layers = next.layers_;
  size_t overlay_rows = update.put_.size();
  for (Layer& layer : layers) {
    layer.Retire(update.put_);
    layer.Retire(update.deleted_);
    if (layer.ordinals != nullptr) overlay_rows += layer.block.rows();
  }
  if (update.put_.empty()) return next;

  const bool fold = layers.empty() || overlay_rows * kBaseRatio >= layers.front().block.rows();
  const auto last_is_small = [&] {
    return layers.size() > 1 &&
           layers.back().block.rows() <= std::max(kTinyLayerRows, kLayerRatio * update.put_.size());
  };
  for (; fold ? !layers.empty() : last_is_small(); layers.pop_back()) {
    RETURN_IF_ERROR(layers.back().MoveInto(update));
  }
  ASSIGN_OR_RETURN(Layer layer,
                   fold ? BuildBase(std::move(update), ordinals) : BuildOverlay(std::move(update)));
  layers.push_back(std::move(layer));
  return next;
}

absl::StatusOr<uint64_t> Attributes::Layer::Evaluate(const Plan& plan,
                                                     std::span<const Bitset* const> crowds,
                                                     Bitset* out) const {
  const RowBits live_rows = live == nullptr ? RowBits() : live->words();
  std::vector<RowBits> members;
  if (ordinals == nullptr) {
    for (const Bitset* crowd : crowds) members.push_back(crowd->words());
    return plan.Evaluate(block, live_rows, members,
                         out == nullptr ? std::span<uint64_t>() : out->words());
  }
  std::vector<Bitset> gathered;
  for (const Bitset* crowd : crowds) {
    members.emplace_back(gathered.emplace_back(Gather(*crowd, *ordinals)).words());
  }
  Bitset rows = Bitset::Uninitialized(block.rows());
  ASSIGN_OR_RETURN(const uint64_t count, plan.Evaluate(block, live_rows, members, rows.words()));
  if (out != nullptr) rows.ForEach([&](uint32_t row) { out->Set((*ordinals)[row]); });
  return count;
}

absl::StatusOr<uint64_t> Attributes::Evaluate(const Plan& plan,
                                              std::span<const Bitset* const> crowds,
                                              Bitset* out) const {
  if (out != nullptr) {
    const size_t base_rows = layers_.empty() ? 0 : layers_.front().block.rows();
    std::ranges::fill(out->words().subspan(bitmap::WordsFor(base_rows)), 0);
  }
  uint64_t count = 0;
  for (const Layer& layer : layers_) {
    ASSIGN_OR_RETURN(const uint64_t found, layer.Evaluate(plan, crowds, out));
    count += found;
  }
  return count;
}

}  // namespace rowloom::attribute
