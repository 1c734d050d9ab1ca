#include "tenon/transform_ops/specialize/profile/PinChoice.h"

#include "tenon/interfaces/PinnableTypeInterface.h"
#include "tenon/transform_ops/utils/ScriptPaths.h"

#include <cmath>

using namespace mlir;

namespace tenon {

/// Nine calls in ten must reach a share of 0.9, however that is rounded.
constexpr double tolerance = 1e-9;

static void readShare(OptionReader &reader, StringRef name, bool hasProfile,
                      double &share) {
  Attribute given;
  reader.read(name, given);
  if (!given)
    return;
  share = -1;
  if (auto fraction = dyn_cast<FloatAttr>(given)) {
    // As an `f32`, 0.3 is a little more than it says.
    SmallString<32> digits;
    fraction.getValue().toString(digits, /*FormatPrecision=*/7);
    digits.str().getAsDouble(share);
  } else if (auto whole = dyn_cast<IntegerAttr>(given)) {
    share = whole.getValue().roundToDouble();
  }
  if (std::isnan(share) || share < 0 || share > 1)
    reader.reject(name, llvm::formatv("must be from 0 to 1, not {0}", given));
  if (!hasProfile)
    reader.reject(name, "needs a 'profile'");
}

void ProfileOptions::read(OptionReader &reader) {
  Attribute given;
  reader.read("profile", given);
  readShare(reader, "share", bool(given), share);
  readShare(reader, "min_share", bool(given), minShare);
  auto name = dyn_cast_if_present<StringAttr>(given);
  if (given && !name)
    reader.reject("profile", llvm::formatv("must be a string, not {0}", given));
  if (!name)
    return;
  Verdict<ValueProfile> loaded =
      ValueProfile::read(resolveBesideScript(reader.getScriptOp(), name));
  if (loaded.isRefused())
    reader.rejectScript("profile",
                        "is of no use: " + loaded.getRefusal().reason);
  else
    profile = std::move(*loaded);
}

namespace {

/// The most frequent values of some of a site's quantities.
struct Cover {
  SmallVector<size_t> columns;
  SmallVector<Histogram::Values> rows;
  /// At most the share that was asked for.
  double share = 0;
};

} // namespace

static Cover findCover(const Histogram &histogram, ArrayRef<size_t> columns,
                       const ProfileOptions &options) {
  std::map<Histogram::Values, double> merged;
  for (const auto &[values, calls] : histogram.calls) {
    Histogram::Values kept;
    for (size_t column : columns)
      kept.push_back(values[column]);
    merged[kept] += calls / histogram.total;
  }
  SmallVector<std::pair<Histogram::Values, double>> frequent;
  for (const auto &row : merged)
    if (row.second > 0 && row.second + tolerance >= options.minShare)
      frequent.push_back(row);
  llvm::sort(frequent, [](auto &a, auto &b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });

  Cover cover{llvm::to_vector(columns), {}, 0};
  for (auto &[values, share] : frequent) {
    if (cover.share == options.share)
      break;
    cover.rows.push_back(std::move(values));
    cover.share += share;
    if (cover.share + tolerance >= options.share)
      cover.share = options.share;
  }
  return cover;
}

/// Starts from the quantity that covers the most, and takes in each other one
/// that costs no calls.
static Cover findWidestCover(const Histogram &histogram, const Site &site,
                             const ProfileOptions &options) {
  SmallVector<Cover, 0> singles;
  for (auto [column, quantity] : llvm::enumerate(site.quantities))
    if (!quantity.value.use_empty())
      singles.push_back(findCover(histogram, column, options));
  llvm::sort(singles, [](auto &a, auto &b) {
    return std::tie(b.share, a.columns) < std::tie(a.share, b.columns);
  });
  if (singles.empty() || singles.front().rows.empty())
    return {};
  Cover widest = singles.front();
  for (const Cover &single : llvm::drop_begin(singles)) {
    SmallVector<size_t> columns = widest.columns;
    columns.insert(llvm::upper_bound(columns, single.columns[0]),
                   single.columns[0]);
    Cover wider = findCover(histogram, columns, options);
    if (wider.share + tolerance >= widest.share)
      widest = std::move(wider);
  }
  return widest;
}

/// Null if `quantity` can't have been counted as `number`.
static Attribute toConstant(const Quantity &quantity, int64_t number) {
  Type type = quantity.getType();
  if (auto real = dyn_cast<FloatType>(type)) {
    if (!llvm::isUIntN(real.getWidth(), number))
      return nullptr;
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(),
                                        APInt(real.getWidth(), number)));
  }
  if (number < 0 && (quantity.dimension || Quantity::findSize(quantity.value)))
    return nullptr;
  Verdict<Attribute> constant = cast<PinnableTypeInterface>(type).convertEntry(
      Builder(type.getContext()).getI64IntegerAttr(number));
  return constant.isRefused() ? nullptr : *constant;
}

static std::string explainShortfall(const Site &site, const Cover &cover,
                                    bool wasCalled,
                                    const ProfileOptions &options) {
  if (!wasCalled)
    return "nothing is pinned: the profile has no calls here";
  if (llvm::all_of(site.quantities, [](const Quantity &quantity) {
        return quantity.value.use_empty();
      }))
    return "nothing is pinned: what was counted is never used";
  if (cover.share == options.share)
    return "";
  return llvm::formatv("the pins cover {0:F1}% of the calls, short of {1:F1}%: "
                       "no other value has the {2:F1}% of 'min_share'",
                       std::floor((cover.share + tolerance) * 1000) / 10,
                       options.share * 100, options.minShare * 100);
}

Verdict<PinChoice> choosePins(const Site &site, const ProfileOptions &options) {
  Verdict<Histogram> histogram = options.profile->getHistogram(site);
  if (histogram.isRefused())
    return histogram.takeRefusal();
  bool wasCalled = histogram->total > 0;
  Cover cover =
      wasCalled ? findWidestCover(*histogram, site, options) : Cover();

  PinChoice choice;
  choice.shortfall = explainShortfall(site, cover, wasCalled, options);
  for (size_t column : cover.columns)
    choice.quantities.push_back(site.quantities[column]);
  for (const Histogram::Values &row : cover.rows) {
    auto &constants = choice.cases.emplace_back();
    for (auto [column, number] : llvm::zip(cover.columns, row)) {
      constants.push_back(toConstant(site.quantities[column], number));
      if (!constants.back())
        return refuse("the profile is damaged: '{0}' can't be {1}",
                      site.names[column], number);
    }
  }
  return choice;
}

} // namespace tenon
