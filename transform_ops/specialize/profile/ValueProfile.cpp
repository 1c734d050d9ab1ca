#include "tenon/transform_ops/specialize/profile/ValueProfile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace tenon {

using Record = ValueProfile::Record;

/// LLVM's parser recurses for each level.
constexpr int maxNesting = 64;
/// A counter that has run out of room lists more combinations than this.
constexpr size_t rowsOfFullCounter = 1000;

std::string ValueProfile::getHeading(const Site &site) {
  return formatv(R"("function": {0}, "counted": {1})",
                 json::Value(site.function),
                 json::Value(json::Array(site.names)));
}

static bool fromJSON(const json::Value &value, Record::Count &count,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("values", count.values) &&
         object.map("calls", count.calls);
}

static bool fromJSON(const json::Value &value, Record &record,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  if (!object || !object.map("function", record.function) ||
      !object.map("counted", record.counted) ||
      !object.map("counts", record.counts) ||
      !object.map("other_calls", record.otherCalls))
    return false;
  for (auto [position, count] : enumerate(record.counts))
    if (count.values.size() != record.counted.size()) {
      path.field("counts").index(position).field("values").report(
          "expected one value for each entry of 'counted'");
      return false;
    }
  return true;
}

static bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size() && depth <= maxNesting; ++at) {
    if (text[at] == '"')
      inString = !inString;
    else if (inString)
      at += text[at] == '\\';
    else
      depth += int(StringRef("[{").contains(text[at])) -
               int(StringRef("]}").contains(text[at]));
  }
  return depth > maxNesting;
}

Verdict<ValueProfile> ValueProfile::read(StringRef path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return refuse("'{0}' can't be read: {1}", path, file.getError().message());
  auto refuseAsDamaged = [&](const std::string &problem) {
    return refuse("'{0}' is damaged: {1}; remove it, and run the counted "
                  "program again",
                  path, problem);
  };
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (text.trim().empty())
    return refuse("'{0}' is empty; run the counted program first", path);
  if (nestsTooDeeply(text))
    return refuseAsDamaged("it is nested too deeply");
  Expected<json::Value> parsed = json::parse(text);
  if (!parsed)
    return refuseAsDamaged(toString(parsed.takeError()));

  const json::Object *top = parsed->getAsObject();
  std::optional<int64_t> written =
      top ? top->getInteger("tenon_profile") : std::nullopt;
  if (!written)
    return refuse("'{0}' is not from 'count_values': it has no number "
                  "'tenon_profile'",
                  path);
  if (*written != version)
    return refuse("'{0}' has version {1}, and this release reads version {2}",
                  path, *written, version);
  std::vector<Record> records;
  json::Path::Root root("profile");
  if (!json::ObjectMapper(*parsed, root).map("records", records))
    return refuseAsDamaged(toString(root.getError()));

  ValueProfile profile;
  profile.path = path;
  for (Record &record : records)
    profile.byFunction[record.function].push_back(std::move(record));
  return profile;
}

/// Where each of `names` is in `record`, or nothing if one is missing.
static std::optional<SmallVector<size_t>>
findColumns(const Record &record, ArrayRef<std::string> names) {
  SmallVector<size_t> columns;
  for (const std::string &name : names) {
    columns.push_back(find(record.counted, name) - record.counted.begin());
    if (columns.back() == record.counted.size())
      return std::nullopt;
  }
  return columns;
}

static std::string listSome(ArrayRef<std::string> names) {
  constexpr size_t maxListed = 8;
  return "'" + join(names.take_front(maxListed), "', '") +
         (names.size() > maxListed ? "', ..." : "'");
}

Refusal ValueProfile::refuseAsStale(const Site &site) const {
  std::string problem;
  if (auto found = byFunction.find(site.function); found != byFunction.end())
    problem =
        formatv("in @{0} it counts {1}, not {2}", site.function,
                listSome(found->second.back().counted), listSome(site.names));
  else if (byFunction.empty())
    problem = "it has no records";
  else
    problem = formatv("it counts in {0}, not in '{1}'",
                      listSome(to_vector(make_first_range(byFunction))),
                      site.function);
  return refuse("the profile '{0}' is stale: {1}; count this program's values "
                "again",
                path, problem);
}

Verdict<Histogram> ValueProfile::getHistogram(const Site &site) const {
  auto found = byFunction.find(site.function);
  if (found == byFunction.end())
    return refuseAsStale(site);
  Histogram histogram;
  bool isCounted = false;
  double unlisted = 0;
  // From all the values of a row to those that the site asks for.
  std::map<Histogram::Values, Histogram::Values> rows;
  for (const Record &record : found->second) {
    std::optional<SmallVector<size_t>> columns =
        findColumns(record, site.names);
    if (!columns)
      continue;
    isCounted = true;
    unlisted += double(record.otherCalls);
    for (const Record::Count &count : record.counts) {
      Histogram::Values values;
      for (size_t column : *columns)
        values.push_back(count.values[column]);
      histogram.calls[values] += double(count.calls);
      histogram.total += double(count.calls);
      rows[count.values] = std::move(values);
    }
  }
  if (!isCounted)
    return refuseAsStale(site);

  // A seed or a clock among the arguments soon fills a counter. For the other
  // arguments, the listed rows are then a sample of the unlisted calls.
  for (const Histogram::Values &values : make_second_range(rows))
    histogram.calls[values] +=
        unlisted / double(std::max(rows.size(), rowsOfFullCounter));
  histogram.total += unlisted;
  return histogram;
}

} // namespace tenon
