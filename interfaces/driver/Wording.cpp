#include "tenon/interfaces/driver/Wording.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

std::string getRuleName(OperationName op, const Signature &signature) {
  std::string full = op.stripDialect().str();
  if (signature.rewrites && !op.hasInterface<ApplierOpInterface>()) {
    auto [vendor, mnemonic] = op.stripDialect().split(".match.");
    full = (vendor + "." + mnemonic).str();
  }
  StringRef name = full;
  name.consume_front("tenon.");
  return name.str();
}

std::string formatLocation(Location location) {
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0}:{1}:{2}", place.getFilename().strref(),
                         place.getLine(), place.getColumn());
  return llvm::formatv("{0}", location);
}

std::string formatNote(const Refusal::Note &note) {
  if (isa<UnknownLoc>(note.location))
    return note.text;
  return formatLocation(note.location) + ": " + note.text;
}

std::string formatValue(Attribute value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  value.print(stream, /*elideType=*/true);
  return text;
}

std::string formatStep(StringRef rule, DictionaryAttr options) {
  if (!options || options.empty())
    return rule.str();
  SmallVector<std::string> entries;
  for (NamedAttribute option : options) {
    entries.push_back(option.getName().str());
    if (!isa<UnitAttr>(option.getValue()))
      entries.back() += " = " + formatValue(option.getValue());
  }
  return (rule + " {" + llvm::join(entries, ", ") + "}").str();
}

std::string formatRemedy(const Remedy &remedy) {
  std::string text = formatStep(remedy.rule, remedy.options);
  if (remedy.target)
    text += " on " + formatLocation(remedy.target->getLoc());
  if (remedy.handle)
    text += llvm::formatv(" with {0} = {1}", remedy.handleName,
                          formatLocation(remedy.handle->getLoc()));
  return text;
}

} // namespace tenon
