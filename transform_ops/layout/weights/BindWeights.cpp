#include "tenon/transform_ops/layout/weights/BindWeights.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/layout/TensorShapes.h"
#include "tenon/transform_ops/utils/ScriptPaths.h"

using namespace mlir;

namespace tenon {

constexpr StringLiteral weightAttrName = "tenon.weight";
/// Up to here a weight is a `dense` attribute, which MLIR's folders can read.
constexpr uint64_t maxDenseBytes = 256;

void BindWeights::Options::read(OptionReader &reader) {
  SmallVector<Attribute> paths;
  reader.read("files", paths);
  if (paths.empty() || !llvm::all_of(paths, llvm::IsaPred<StringAttr>))
    return reader.reject("files", "must name at least one file");
  for (Attribute path : paths)
    files.push_back(
        resolveBesideScript(reader.getScriptOp(), cast<StringAttr>(path)));

  Attribute given;
  reader.read("names", given);
  if (!given)
    return;
  auto dictionary = dyn_cast<DictionaryAttr>(given);
  if (!dictionary || !llvm::all_of(dictionary, [](NamedAttribute entry) {
        return isa<StringAttr>(entry.getValue());
      }))
    return reader.reject("names", "must be a dictionary of strings");
  for (NamedAttribute entry : dictionary)
    names[entry.getName()] = cast<StringAttr>(entry.getValue()).str();
}

namespace {

/// An attribute that stands for data which the model does not hold.
struct Placeholder {
  StringAttr attribute;
  StringRef name;
  Type type;
};

struct ArgumentName {
  StringRef text;
  /// Otherwise it may be an input's.
  bool isOfWeight = false;
};

} // namespace

static SmallVector<Placeholder, 1> findPlaceholders(Operation *op) {
  if (op->getNumOperands() || op->getNumRegions())
    return {};
  if (auto global = dyn_cast<ml_program::GlobalOp>(op))
    if (auto value =
            dyn_cast_if_present<ml_program::ExternAttr>(global.getValueAttr()))
      return {{global.getValueAttrName(), global.getSymName(),
               isa<ShapedType>(value.getType()) ? value.getType()
                                                : global.getType()}};
  // One that can be written is state, which the model shares with its caller.
  if (auto global = dyn_cast<memref::GlobalOp>(op);
      global && global.isExternal() && global.getConstant())
    return {{global.getInitialValueAttrName(), global.getSymName(),
             memref::getTensorTypeFromMemRefType(global.getType())}};
  SmallVector<Placeholder, 1> found;
  for (NamedAttribute attribute : op->getAttrDictionary())
    if (auto value = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
        value && !value.getRawHandle().getBlob())
      found.push_back({attribute.getName(), value.getRawHandle().getKey(),
                       value.getType()});
  return found;
}

static ArgumentName getName(FunctionOpInterface function, unsigned position,
                            const llvm::StringMap<std::string> &names) {
  if (auto given = names.find("arg" + std::to_string(position));
      given != names.end())
    return {given->second, true};
  ArgumentName name;
  if (auto place =
          function.getArgument(position).getLoc()->findInstanceOf<NameLoc>())
    name.text = place.getName();
  for (NamedAttribute attribute : function.getArgAttrs(position)) {
    StringRef key = attribute.getName();
    auto value = dyn_cast<StringAttr>(attribute.getValue());
    if (value && key == weightAttrName)
      name = {value, true};
    else if (value && !name.isOfWeight &&
             (key.ends_with(".name") || key.ends_with("_name") ||
              key == "ml_program.identifier" || key == "jax.arg_info"))
      name.text = value;
  }
  if (auto given = names.find(name.text); given != names.end())
    return {given->second, true};
  return name;
}

/// A signless integer takes either sign.
static bool canHold(Type element, StringRef stored) {
  if (element.isIndex())
    return stored == "i64";
  if (element.isSignlessInteger())
    stored.consume_front("u");
  std::string name = llvm::formatv("{0}", element);
  return stored == StringRef(name).drop_front(element.isSignedInteger());
}

static std::string spellType(const StoredTensor &tensor) {
  std::string text;
  for (int64_t size : tensor.shape)
    text += std::to_string(size) + "x";
  return "tensor<" + text + getElementTypeName(tensor).str() + ">";
}

/// MLIR's `SymbolUserMap` crashes on an unregistered op with a region.
static DenseMap<Operation *, SmallVector<Operation *>>
findSymbolUsers(Operation *root) {
  DenseMap<Operation *, SmallVector<Operation *>> users;
  SymbolTableCollection tables;
  root->walk([&](Operation *op) {
    op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
      Operation *symbol = nullptr;
      for (Operation *scope = op; !symbol && scope != root;) {
        scope = scope->getParentOp();
        if (scope->hasTrait<OpTrait::SymbolTable>())
          symbol = tables.lookupSymbolIn(scope, name);
      }
      users[symbol].push_back(op);
      return WalkResult::skip();
    });
  });
  return users;
}

bool BindWeights::isCandidate(Operation *op, const Options &options) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return !findPlaceholders(op).empty();
  // A private function's arguments come from its callers.
  return !function.isExternal() && function.isPublic() &&
         isa<FunctionType>(function.getFunctionType()) &&
         llvm::any_of(llvm::seq(function.getNumArguments()), [&](unsigned i) {
           return !getName(function, i, options.names).text.empty();
         });
}

Verdict<const Checkpoint *> BindWeights::open(const Options &options) {
  std::unique_ptr<Checkpoint> &checkpoint = checkpoints[options.files];
  if (!checkpoint) {
    auto opened = Checkpoint::open(options.files);
    if (opened.isRefused())
      return opened.takeRefusal();
    checkpoint = std::move(*opened);
  }
  return checkpoint.get();
}

Verdict<BindWeights::Weight> BindWeights::load(const Checkpoint::Tensor &tensor,
                                               Type wanted) {
  if (getElementTypeName(tensor).empty())
    return refuse("'{0}' has the dtype {1}, which can't be read", tensor.name,
                  tensor.dtype);
  auto shaped = dyn_cast<ShapedType>(wanted);
  auto ranked = dyn_cast<RankedTensorType>(wanted);
  bool isSignless = getElementTypeOrSelf(wanted).isSignlessIntOrIndexOrFloat();
  if (isa<TensorType>(wanted) ? ranked && ranked.getEncoding()
                              : !isSignless || isa<BaseMemRefType>(wanted))
    return refuse("'{0}' is {1} in the model, and not a plain tensor",
                  tensor.name, wanted);
  bool shapeFits =
      shaped ? !shaped.hasRank() || succeeded(verifyCompatibleShape(
                                        shaped.getShape(), tensor.shape))
             : tensor.shape.empty();
  if (!shapeFits ||
      !canHold(getElementTypeOrSelf(wanted), getElementTypeName(tensor)))
    return refuse("'{0}' is {1} in the model, but {2} in '{3}'", tensor.name,
                  wanted, spellType(tensor), tensor.file->path);
  // Reading can fail, so it can't wait for the commit.
  if (!isRehearsal && !loaded.contains(&tensor)) {
    Verdict<AsmResourceBlob> blob = tensor.read();
    if (blob.isRefused())
      return blob.takeRefusal();
    loaded[&tensor].blob = std::move(*blob);
  }
  if (isa<TensorType>(wanted))
    wanted = RankedTensorType::get(tensor.shape, shaped.getElementType());
  return Weight{&tensor, wanted};
}

Verdict<ArrayRef<Operation *>> BindWeights::findUsers(Operation *symbol) {
  if (symbol->getParentOp() && !mayChange(symbol->getParentOp()))
    return refuse("its uses are out of reach; run the script on the module");
  if (!symbolUsers) {
    Operation *root = symbol;
    while (root->getParentOp() && mayChange(root->getParentOp()))
      root = root->getParentOp();
    symbolUsers = findSymbolUsers(root);
  }
  return ArrayRef<Operation *>((*symbolUsers)[symbol]);
}

Verdict<BindWeights::Plan>
BindWeights::planArguments(FunctionOpInterface function,
                           const Checkpoint &checkpoint,
                           const Options &options) {
  Plan plan{function, {}, {}, {}};
  for (BlockArgument argument : function.getArguments()) {
    unsigned position = argument.getArgNumber();
    ArgumentName name = getName(function, position, options.names);
    if (name.text.empty())
      continue;
    auto atArgument = [&](Refusal refusal) {
      return std::move(refusal).note(
          function.getLoc(), llvm::formatv("it is argument {0} of @{1}",
                                           position, function.getName()));
    };
    Verdict<const Checkpoint::Tensor *> tensor = checkpoint.find(name.text);
    if (tensor.isRefused())
      return atArgument(tensor.takeRefusal());
    if (!*tensor && (name.isOfWeight || checkpoint.hasRelativeOf(name.text)))
      return atArgument(checkpoint.refuseMissing(name.text));
    if (!*tensor)
      continue;
    Verdict<Weight> weight = load(**tensor, argument.getType());
    if (weight.isRefused())
      return atArgument(weight.takeRefusal());
    plan.arguments.emplace_back(position, *weight);
  }
  if (plan.arguments.empty())
    return plan;

  Verdict<ArrayRef<Operation *>> users = findUsers(function);
  if (users.isRefused())
    return users.takeRefusal();
  if (!users->empty())
    return refuse("the function has a caller, which passes its own weights")
        .note(users->front(), "it is used here");
  return plan;
}

Verdict<BindWeights::Plan>
BindWeights::planAttributes(Operation *target, const Checkpoint &checkpoint,
                            const Options &options) {
  Plan plan{target, {}, {}, {}};
  for (auto [attribute, name, type] : findPlaceholders(target)) {
    if (auto given = options.names.find(name); given != options.names.end())
      name = given->second;
    Verdict<const Checkpoint::Tensor *> tensor = checkpoint.find(name);
    if (tensor.isRefused())
      return tensor.takeRefusal();
    if (!*tensor)
      return checkpoint.refuseMissing(name);
    Verdict<Weight> weight = load(**tensor, type);
    if (weight.isRefused())
      return weight.takeRefusal();
    plan.attributes.emplace_back(attribute, *weight);
  }

  auto global = dyn_cast<ml_program::GlobalOp>(target);
  if (!global || (global.getIsMutable() && !global.isPrivate()))
    return plan;
  Verdict<ArrayRef<Operation *>> users = findUsers(global);
  if (users.isRefused())
    return users.takeRefusal();
  if (llvm::all_of(*users, llvm::IsaPred<ml_program::GlobalLoadOp,
                                         ml_program::GlobalLoadConstOp>))
    plan.loads.assign(users->begin(), users->end());
  return plan;
}

Verdict<BindWeights::Plan> BindWeights::analyze(Operation *target,
                                                const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a public function with named arguments, "
                  "an external global or a resource with no data")
        .neverApplies();
  Verdict<const Checkpoint *> checkpoint = open(options);
  if (checkpoint.isRefused())
    return checkpoint.takeRefusal();
  if (auto function = dyn_cast<FunctionOpInterface>(target))
    return planArguments(function, **checkpoint, options);
  return planAttributes(target, **checkpoint, options);
}

TypedAttr BindWeights::getValue(const Checkpoint::Tensor &tensor, Type wanted) {
  auto type = dyn_cast<ShapedType>(wanted);
  if (!type)
    return cast<DenseElementsAttr>(
               getValue(tensor, RankedTensorType::get({}, wanted)))
        .getSplatValue<TypedAttr>();
  // The context never frees a constant, so a rehearsal binds zeros.
  if (isRehearsal)
    return DenseElementsAttr::getFromRawBuffer(
        type, std::vector<char>(
                  tensor.size ? tensor.size / type.getNumElements() : 0));
  Data &data = loaded[&tensor];
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, llvm::map_to_vector(data.blob.getData(),
                                  [](char byte) { return byte != 0; }));
  if (tensor.size <= maxDenseBytes)
    return DenseElementsAttr::getFromRawBuffer(type, data.blob.getData());
  if (!data.resource)
    data.resource = DenseResourceElementsAttr::get(
        type, tensor.name.empty() ? "weight" : tensor.name,
        std::move(data.blob));
  return DenseResourceElementsAttr::get(type, data.resource.getRawHandle());
}

Value BindWeights::materialize(OpBuilder &builder, const Weight &weight,
                               Value replaced, Produced &produced) {
  Location location = replaced.getLoc();
  // `arith.constant` takes no integers with a sign.
  Type type = weight.type;
  if (auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
      integer && !integer.isSignless())
    type = cast<ShapedType>(type).clone(
        builder.getIntegerType(integer.getWidth()));
  Value value = arith::ConstantOp::create(builder, location,
                                          getValue(*weight.tensor, type));
  produced.add(0, value.getDefiningOp());
  if (type != weight.type)
    value = tensor::BitcastOp::create(builder, location, weight.type, value);
  return castIfNeeded(builder, location, value, replaced.getType());
}

void BindWeights::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  for (auto [name, weight] : plan.attributes) {
    Attribute value = getValue(*weight.tensor, weight.type);
    rewriter.startOpModification(plan.target);
    plan.target->setAttr(name, value);
    rewriter.finalizeOpModification(plan.target);
    produced.add(0, plan.target);
  }
  for (Operation *load : plan.loads) {
    rewriter.setInsertionPoint(load);
    rewriter.replaceOp(load, materialize(rewriter, plan.attributes[0].second,
                                         load->getResult(0), produced));
  }
  if (plan.arguments.empty())
    return;

  auto function = cast<FunctionOpInterface>(plan.target);
  BitVector bound(function.getNumArguments());
  rewriter.setInsertionPointToStart(&function.front());
  for (auto [position, weight] : plan.arguments) {
    Value argument = function.getArgument(position);
    rewriter.replaceAllUsesWith(
        argument, materialize(rewriter, weight, argument, produced));
    bound.set(position);
  }
  rewriter.modifyOpInPlace(function,
                           [&] { (void)function.eraseArguments(bound); });
}

llvm::Error bindWeights(ModuleOp model, const BindWeights::Options &options) {
  BindWeights rule;
  std::vector<BindWeights::Plan> plans;
  std::optional<Refusal> refusal;
  model->walk([&](Operation *op) {
    if (refusal || !rule.isCandidate(op, options))
      return;
    Verdict<BindWeights::Plan> plan = rule.analyze(op, options);
    if (plan.isRefused())
      refusal = plan.takeRefusal().note(op, "the weight is here");
    else if (!plan->arguments.empty() || !plan->attributes.empty())
      plans.push_back(std::move(*plan));
  });
  if (refusal) {
    const Refusal::Note &note = refusal->notes.front();
    if (auto place = note.location->findInstanceOf<FileLineColLoc>())
      refusal->reason +=
          llvm::formatv(" ({0}:{1}:{2}: {3})", place.getFilename().getValue(),
                        place.getLine(), place.getColumn(), note.text);
    return llvm::createStringError("cannot bind weights: " + refusal->reason);
  }
  if (plans.empty())
    return llvm::createStringError(
        "cannot bind weights: the model has no resource without data, no "
        "external global, and no argument with the name of a weight");

  model.getContext()->loadDialect<arith::ArithDialect, tensor::TensorDialect>();
  IRRewriter rewriter(model.getContext());
  Produced produced;
  for (BindWeights::Plan &plan : plans)
    rule.commit(plan, rewriter, produced);
  return llvm::Error::success();
}

} // namespace tenon
