// Advice and rules, as text and as JSON.

#include "tenon/interfaces/Advice.h"
#include "tenon/interfaces/driver/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
namespace json = llvm::json;

namespace tenon {

/// Grows only when a field goes or changes its meaning.
constexpr int jsonVersion = 1;

static void printFacts(raw_ostream &stream, const Facts &facts) {
  llvm::ListSeparator separator;
  bool isFirst = true;
  for (const Binding &fact : facts) {
    SmallVector<std::string> entries;
    for (Attribute param : fact.params)
      entries.push_back(formatValue(param));
    for (Operation *op : fact.ops)
      entries.push_back(formatLocation(op->getLoc()));
    if (!entries.empty())
      stream << (std::exchange(isFirst, false) ? ": " : "") << separator
             << fact.name << " = " << llvm::join(entries, " ");
  }
}

static void printText(raw_ostream &stream, const Finding &finding,
                      unsigned indent) {
  std::string step = formatStep(finding.rule, finding.options);
  if (!finding.verdict.isRefused()) {
    stream.indent(indent) << "applies: " << step;
    printFacts(stream, *finding.verdict);
    stream << "\n";
    return;
  }
  const Refusal &refusal = finding.verdict.getRefusal();
  stream.indent(indent) << "refused: " << step << ": " << refusal.reason
                        << "\n";
  for (const Refusal::Note &note : refusal.notes)
    stream.indent(indent + 2) << formatNote(note) << "\n";
  if (refusal.wayOut)
    stream.indent(indent + 2)
        << "remedy: " << formatRemedy(*refusal.wayOut) << "\n";
}

/// Names of files and symbols may hold any bytes.
static json::Value toText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static json::Value toJson(Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  if (!place)
    return nullptr;
  return json::Object{{"file", toText(place.getFilename())},
                      {"line", place.getLine()},
                      {"column", place.getColumn()}};
}

static json::Object toJson(Operation *op) {
  return json::Object{{"op", toText(op->getName().getStringRef())},
                      {"location", toJson(op->getLoc())}};
}

static json::Value toJson(Attribute value) {
  if (isa<UnitAttr>(value))
    return true;
  if (auto flag = dyn_cast<BoolAttr>(value))
    return flag.getValue();
  if (auto integer = dyn_cast<IntegerAttr>(value))
    if (auto fitted =
            APSInt(integer.getValue(), integer.getType().isUnsignedInteger())
                .tryExtValue())
      return *fitted;
  if (auto text = dyn_cast<StringAttr>(value))
    return toText(text);
  if (auto integers = dyn_cast<DenseI64ArrayAttr>(value))
    return json::Array(integers.asArrayRef());
  if (auto array = dyn_cast<ArrayAttr>(value))
    return json::Array(
        llvm::map_range(array, [](Attribute entry) { return toJson(entry); }));
  return toText(formatValue(value));
}

static json::Object toJson(StringRef rule, DictionaryAttr options) {
  json::Object values;
  if (options)
    for (NamedAttribute option : options)
      values[option.getName().strref()] = toJson(option.getValue());
  return json::Object{{"rule", rule.str()}, {"options", std::move(values)}};
}

static json::Value toJson(const std::optional<Remedy> &remedy) {
  if (!remedy)
    return nullptr;
  json::Object handles, object = toJson(remedy->rule, remedy->options);
  if (remedy->handle)
    handles[remedy->handleName] = toJson(remedy->handle);
  object["target"] = toJson(remedy->target);
  object["handles"] = std::move(handles);
  return object;
}

static json::Object toJson(const Facts &facts) {
  json::Object object;
  for (const Binding &fact : facts) {
    json::Array entries;
    for (Attribute param : fact.params)
      entries.push_back(toJson(param));
    for (Operation *op : fact.ops)
      entries.push_back(toJson(op));
    object[fact.name] = std::move(entries);
  }
  return object;
}

static json::Object toJson(const Finding &finding) {
  json::Object object = toJson(finding.rule, finding.options);
  object["applies"] = !finding.verdict.isRefused();
  if (!finding.verdict.isRefused()) {
    object["facts"] = toJson(*finding.verdict);
    return object;
  }
  const Refusal &refusal = finding.verdict.getRefusal();
  json::Array notes;
  for (const Refusal::Note &note : refusal.notes)
    notes.push_back(json::Object{{"location", toJson(note.location)},
                                 {"text", toText(note.text)}});
  object["reason"] = toText(refusal.reason);
  object["notes"] = std::move(notes);
  object["remedy"] = toJson(refusal.wayOut);
  return object;
}

static json::Object toJson(const OpAdvice &advice) {
  json::Object object = toJson(advice.op);
  object["rewrites"] =
      json::Array(llvm::map_range(advice.findings, [](const Finding &finding) {
        return json::Value(toJson(finding));
      }));
  return object;
}

static json::Object toJson(const RuleInfo &rule) {
  const Signature &signature = *rule.signature;
  return json::Object{{"name", rule.name},
                      {"summary", toText(signature.summary)},
                      {"rewrites", signature.rewrites},
                      {"options", json::Array(rule.options)},
                      {"handles", json::Array(signature.handleOptions)},
                      {"facts", json::Array(signature.resultNames)}};
}

template <typename T>
static void printJsonList(raw_ostream &stream, StringRef key,
                          ArrayRef<T> list) {
  json::OStream writer(stream, /*IndentSize=*/2);
  writer.object([&] {
    writer.attribute("version", jsonVersion);
    writer.attributeArray(key, [&] {
      for (const T &entry : list)
        writer.value(toJson(entry));
    });
  });
  stream << "\n";
}

void printFinding(raw_ostream &stream, const Finding &finding, Format format) {
  if (format == Format::Text)
    return printText(stream, finding, /*indent=*/0);
  stream << llvm::formatv("{0:2}\n", json::Value(toJson(finding)));
}

void printAdvice(raw_ostream &stream, ArrayRef<OpAdvice> advice,
                 Format format) {
  if (format == Format::Json)
    return printJsonList(stream, "ops", advice);
  for (const auto &[op, findings] : advice) {
    stream << formatLocation(op->getLoc()) << ": " << op->getName() << "\n";
    for (const Finding &finding : findings)
      printText(stream, finding, /*indent=*/2);
    if (findings.empty())
      stream << "  no rewrite has work here\n";
  }
}

void printRules(raw_ostream &stream, ArrayRef<RuleInfo> rules, Format format) {
  if (format == Format::Json)
    return printJsonList(stream, "rules", rules);
  auto printNames = [&](StringRef title, ArrayRef<StringRef> names) {
    if (!names.empty())
      stream << "  " << title << ": " << llvm::join(names, ", ") << "\n";
  };
  for (const RuleInfo &rule : rules) {
    stream << rule.name << ": " << rule.signature->summary << "\n";
    printNames("options", rule.options);
    printNames("handles", rule.signature->handleOptions);
    printNames("facts", rule.signature->resultNames);
  }
}

} // namespace tenon
