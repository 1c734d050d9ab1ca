#include "tenon/transform_ops/patterns/PdlSource.h"

#include "tenon/transform_ops/patterns/PdlFile.h"
#include "tenon/transform_ops/utils/ScriptPaths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

MLIR_DEFINE_EXPLICIT_TYPE_ID(tenon::PdlCache)

namespace tenon {

/// Calls `make` without the lock. Verifiers and passes wait for the context's
/// threads, which may be waiting for the lock. So two threads may both make an
/// entry, and the first is kept.
template <typename Map, typename Make>
auto &PdlCache::getOrMake(Map &map, const typename Map::key_type &key,
                          Make make) const {
  std::unique_lock<std::mutex> lock(mutex);
  if (auto found = map.find(key); found != map.end())
    return found->second;
  lock.unlock();
  auto made = make();
  lock.lock();
  return map.try_emplace(key, std::move(made)).first->second;
}

ModuleOp PdlCache::getFile(Operation *scriptOp, StringRef name,
                           ArrayRef<StringRef> includeDirs) const {
  auto resolve = [&](StringRef relative) {
    return resolveBesideScript(scriptOp, relative);
  };
  std::string path = resolve(name);
  SmallVector<std::string> searched = llvm::map_to_vector(includeDirs, resolve);

  std::string key = path + '\0' + llvm::join(searched, StringRef("\0", 1));
  fs::file_status status;
  if (!fs::status(path, status))
    key += llvm::formatv(
        " {0} {1}", status.getSize(),
        status.getLastModificationTime().time_since_epoch().count());

  std::unique_lock<std::mutex> lock(mutex);
  auto [entry, isNew] = files.try_emplace(key);
  if (isNew)
    entry->second = readPdlFile(path, searched, scriptOp->getLoc());
  const llvm::MemoryBuffer *contents = entry->second.get();
  lock.unlock();
  if (!contents)
    return nullptr;
  return getOrMake(parsed, key,
                   [&] { return parsePdl(*contents, getContext()); })
      .get();
}

const PdlPatterns *PdlCache::getCompiled(ArrayRef<pdl::PatternOp> patterns,
                                         bool rewrites) const {
  // By contents, since another script may come to lie at the same address.
  llvm::hash_code key = llvm::hash_value(rewrites);
  for (pdl::PatternOp pattern : patterns)
    pattern->walk([&](Operation *op) {
      key = llvm::hash_combine(key, OperationEquivalence::computeHash(op));
    });
  return getOrMake(compiled, key,
                   [&] { return PdlPatterns::compile(patterns, rewrites); })
      .get();
}

static SmallVector<StringRef> readNames(OptionReader &reader,
                                        StringRef option) {
  SmallVector<Attribute> entries;
  reader.read(option, entries);
  SmallVector<StringRef> names;
  for (Attribute entry : entries) {
    if (auto symbol = dyn_cast<FlatSymbolRefAttr>(entry))
      entry = symbol.getAttr();
    if (auto name = dyn_cast<StringAttr>(entry))
      names.push_back(name.getValue());
    else
      reader.reject(option, llvm::formatv("must hold names, not {0}", entry));
  }
  return names;
}

/// Adds a pattern, or those of a module and of the modules in it.
static void collect(Operation *op, SetVector<pdl::PatternOp> &patterns) {
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    if (auto pattern = dyn_cast<pdl::PatternOp>(nested))
      patterns.insert(pattern);
    return nested->hasTrait<OpTrait::SymbolTable>() ? WalkResult::advance()
                                                    : WalkResult::skip();
  });
}

/// Looks in `table`, and then in those around it.
static Operation *findNamed(Operation *table, StringRef name) {
  for (; table; table = table->getParentOp())
    if (table->hasTrait<OpTrait::SymbolTable>())
      if (Operation *symbol = SymbolTable::lookupSymbolIn(table, name))
        return symbol;
  return nullptr;
}

static std::string listNames(Operation *table) {
  SmallVector<std::string> names;
  if (table)
    for (auto pattern : table->getRegion(0).getOps<pdl::PatternOp>())
      if (std::optional<StringRef> name = pattern.getSymName())
        names.push_back("'" + name->str() + "'");
  return names.empty() ? "" : "; there are " + llvm::join(names, ", ");
}

const PdlPatterns *PdlCache::read(OptionReader &reader, bool rewrites) {
  Operation *scriptOp = reader.getScriptOp();
  const auto &cache = scriptOp->getContext()
                          ->getLoadedDialect<transform::TransformDialect>()
                          ->getExtraData<PdlCache>();

  StringRef file;
  reader.read("file", file);
  bool hasFile = file.data() != nullptr;
  Operation *table = SymbolTable::getNearestSymbolTable(scriptOp);
  if (hasFile) {
    table = cache.getFile(scriptOp, file, readNames(reader, "include_dirs"));
    if (!table) {
      reader.rejectScript("file",
                          "names '" + file + "', which could not be loaded");
      return nullptr;
    }
  }

  SetVector<pdl::PatternOp> chosen;
  SmallVector<StringRef> names = readNames(reader, "patterns");
  for (StringRef name : names) {
    SetVector<pdl::PatternOp> named;
    if (Operation *symbol = findNamed(table, name))
      collect(symbol, named);
    if (named.empty()) {
      reader.rejectScript("patterns", "names '" + name +
                                          "', which is no pattern" +
                                          listNames(table));
      return nullptr;
    }
    chosen.insert_range(named);
  }
  if (names.empty() && table)
    collect(table, chosen);
  if (chosen.empty()) {
    reader.rejectScript(
        "file", hasFile ? "names '" + file.str() + "', which has no patterns"
                        : "is needed, since the script has no pdl.pattern");
    return nullptr;
  }

  const PdlPatterns *patterns =
      cache.getCompiled(chosen.getArrayRef(), rewrites);
  if (!patterns)
    reader.rejectScript(hasFile ? "file" : "patterns",
                        "gives a faulty pattern");
  return patterns;
}

} // namespace tenon
