#include "tenon/tools/run/LargeConstants.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/tools/arrays/Error.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Mangler.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {

/// LLVM may gain by reading a smaller one.
constexpr size_t minBytes = 64 << 10;
/// On x86-64, code reaches ordinary data only within 2 GiB of itself.
constexpr uint64_t maxNearBytes = 1 << 30;

/// Empty unless the global is large, and its resource is its image in memory.
static ArrayRef<char> findLargeImage(LLVM::GlobalOp global) {
  auto resource =
      dyn_cast_if_present<DenseResourceElementsAttr>(global.getValueOrNull());
  if (!resource || !global.getConstant() || global.getThreadLocal_() ||
      global.getSection() || global.getComdat() || global.getAddrSpace() ||
      // The assembler would drop such a name.
      global.getSymName().starts_with(".L"))
    return {};
  Type element = global.getType();
  uint64_t count = 1;
  while (auto array = dyn_cast<LLVM::LLVMArrayType>(element)) {
    count *= array.getNumElements();
    element = array.getElementType();
  }
  ArrayRef<char> data = resource.getData();
  bool isImage = element.isIntOrFloat() &&
                 llvm::is_contained({8U, 16U, 32U, 64U},
                                    element.getIntOrFloatBitWidth()) &&
                 data.size() == count * (element.getIntOrFloatBitWidth() / 8);
  llvm::Align alignment(
      std::max<uint64_t>(global.getAlignment().value_or(0), 8));
  return isImage && data.size() >= minBytes &&
                 llvm::isAddrAligned(alignment, data.data())
             ? data
             : ArrayRef<char>();
}

Expected<std::unique_ptr<llvm::Module>>
LargeConstants::translate(const Target &target, ModuleOp lowered,
                          llvm::LLVMContext &context) {
  for (auto global : lowered.getOps<LLVM::GlobalOp>())
    if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(
            global.getValueOrNull());
        resource && !resource.getRawHandle().getBlob())
      return makeError("the resource '{0}' has no data; --weights binds it "
                       "from a .safetensors file",
                       resource.getRawHandle().getKey());
  SmallVector<std::pair<Operation *, DictionaryAttr>> originals;
  for (auto global : lowered.getOps<LLVM::GlobalOp>()) {
    ArrayRef<char> image = findLargeImage(global);
    if (image.empty())
      continue;
    bytes[global.getSymName()] = image;
    originals.emplace_back(global, global->getAttrDictionary());
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setGlobalType(LLVM::LLVMArrayType::get(
        IntegerType::get(lowered.getContext(), 8), image.size()));
  }
  auto module = target.translate(lowered, context);
  for (auto [global, attributes] : originals)
    global->setAttrs(attributes);
  if (module)
    for (StringRef name : bytes.keys()) {
      llvm::GlobalVariable *global = (*module)->getNamedGlobal(name);
      global->setVisibility(llvm::GlobalValue::DefaultVisibility);
      global->setDSOLocal(false);
      global->setAlignment(
          std::max(global->getAlign().valueOrOne(), llvm::Align(8)));
    }
  return module;
}

void LargeConstants::define(llvm::Module &module) const {
  for (const auto &[name, image] : bytes)
    if (llvm::GlobalVariable *global = module.getNamedGlobal(name)) {
      global->setInitializer(
          llvm::ConstantDataArray::get(module.getContext(), image));
      global->setLinkage(llvm::GlobalValue::PrivateLinkage);
    }
}

void LargeConstants::reserve(llvm::Module &module) const {
  uint64_t total = 0;
  for (StringRef name : bytes.keys())
    if (llvm::GlobalVariable *global = module.getNamedGlobal(name)) {
      global->setInitializer(
          llvm::Constant::getNullValue(global->getValueType()));
      global->setLinkage(llvm::GlobalValue::InternalLinkage);
      // Or else a load from it may be folded to zero.
      global->setExternallyInitialized(true);
      global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
      total += bytes.at(name).size();
      if (total > maxNearBytes)
        global->setCodeModel(llvm::CodeModel::Large);
    }
}

/// Where the symbol's bytes are in the file.
static Expected<uint64_t> findOffset(const llvm::object::SymbolRef &symbol) {
  Expected<llvm::object::section_iterator> section = symbol.getSection();
  if (!section)
    return section.takeError();
  Expected<StringRef> contents = (*section)->getContents();
  if (!contents)
    return contents.takeError();
  Expected<uint64_t> address = symbol.getAddress();
  if (!address)
    return address.takeError();
  return contents->data() - symbol.getObject()->getData().data() + *address -
         (*section)->getAddress();
}

Error LargeConstants::fill(const llvm::Module &module, StringRef path,
                           llvm::raw_fd_ostream &file) const {
  llvm::StringMap<ArrayRef<char>> missing;
  for (const auto &[name, image] : bytes)
    if (const llvm::GlobalVariable *global = module.getNamedGlobal(name)) {
      SmallString<64> symbol;
      llvm::Mangler().getNameWithPrefix(symbol, global, false);
      missing[symbol] = image;
    }
  if (missing.empty())
    return Error::success();

  auto object = llvm::object::ObjectFile::createObjectFile(path);
  if (!object)
    return object.takeError();
  for (const llvm::object::SymbolRef &symbol : object->getBinary()->symbols()) {
    Expected<StringRef> name = symbol.getName();
    if (!name)
      return name.takeError();
    auto found = missing.find(*name);
    if (found == missing.end())
      continue;
    Expected<uint64_t> offset = findOffset(symbol);
    if (!offset)
      return offset.takeError();
    file.pwrite(found->second.data(), found->second.size(), *offset);
    missing.erase(found);
  }
  if (!missing.empty())
    return makeError("the object has no place for '{0}'",
                     missing.begin()->first());
  return Error::success();
}

} // namespace tenon::tools
