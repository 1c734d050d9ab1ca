// Makes transform ops of a rule: the C++ class with the record's name.

#ifndef TENON_INTERFACES_REWRITE_TD
#define TENON_INTERFACES_REWRITE_TD

include "interfaces/OpInterfaces.td"
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Something with a name that a script gives to an op or gets from it.
class Tenon_Port<string name_, string summary_, string kind_> {
  string name = name_;
  string summary = summary_;
  string kind = kind_;
}
class Tenon_Handle<string name, string summary>
    : Tenon_Port<name, summary, "Handle">;
class Tenon_Param<string name, string summary>
    : Tenon_Port<name, summary, "Param">;

// An option, which a script gives as an attribute or binds to a param. Its
// default is in the rule's `Options`.
class Tenon_Option<Attr attr, string summary>
    : Arg<OptionalAttr<attr>, summary>;
class Tenon_Flag<string summary> : Arg<UnitAttr, summary>;

// A C++ list of strings.
class Tenon_Strings<list<string> texts> {
  string cpp = "{" # !interleave(
      !foreach(text, texts, "R\"tenon(" # text # ")tenon\""), ", ") # "}";
}

class Tenon_Op<string mnemonic, string rule, string failure, string brief,
               dag options, list<Tenon_Port> produced, list<Tenon_Handle> handles,
               bit takesValues, bit rewrites, list<Trait> traits>
    : Op<Transform_Dialect, mnemonic,
         traits # [DeclareOpInterfaceMethods<Tenon_MatcherOpInterface>,
                   DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  list<Tenon_Port> producedPorts = produced;
  list<Tenon_Handle> handleOptions = handles;

  // What `--tenon-advise` tries. Set these with `let ... in defm`.
  //
  // The ops, out of "loop", "conditional", "call" and "linalg". With none, it
  // takes those that `within` would.
  list<string> advisedOn = [];
  // Each set of options, such as "factor = 4". With `[]<string>`, it leaves the
  // rewrite out, as suits a step of lowering.
  list<string> advisedWith = [""];

  let cppNamespace = "::tenon";
  let arguments = !con(
      (ins Transform_AnyHandleType:$target,
           Variadic<Transform_AnyHandleOrParamType>:$bound,
           OptionalAttr<StrArrayAttr>:$bound_names,
           UnitAttr:$within),
      options);
  let results = (outs Variadic<Transform_AnyHandleOrParamType>:$produced);
  let assemblyFormat = [{
    $target `` custom<Bindings>($bound, $bound_names) attr-dict `:`
    custom<HandleTypes>(type($target), type($bound), type($produced))
  }];
  let hasVerifier = 1;
  let useCustomPropertiesEncoding = 1;
  let extraClassDeclaration = [{
    ::mlir::DiagnosedSilenceableFailure
    apply(::mlir::transform::TransformRewriter &rewriter,
          ::mlir::transform::TransformResults &results,
          ::mlir::transform::TransformState &state) {
      return ::tenon::runTenonOp(getOperation(), rewriter, results, state);
    }
    // The driver refuses a repeated target, in the same words for both twins.
    bool allowsRepeatedHandleOperands() { return true; }
    // The format's directives, for an op outside Tenon's namespace.
    static constexpr auto parseBindings = &::tenon::parseBindings;
    static constexpr auto printBindings = &::tenon::printBindings;
    static constexpr auto parseHandleTypes = &::tenon::parseHandleTypes;
    static constexpr auto printHandleTypes = &::tenon::printHandleTypes;
  }];

  string sharedDefinitions = [{
    ::llvm::LogicalResult $cppClass::verify() {
      return ::tenon::verifyTenonOp(getOperation());
    }
    void $cppClass::getEffects(::tenon::EffectList &effects) {
      ::tenon::getTenonOpEffects(getOperation(), effects);
    }
    void $cppClass::writeProperties(::mlir::DialectBytecodeWriter &writer) {
      ::tenon::writeOptions(writer, getOperation());
    }
    ::llvm::LogicalResult
    $cppClass::readProperties(::mlir::DialectBytecodeReader &reader,
                              ::mlir::OperationState &state) {
      state.getOrAddProperties<Properties>();
      return ::tenon::readOptions(reader, state);
    }
    const ::tenon::Signature &$cppClass::getSignature() {
      static const ::tenon::Signature signature{"}] # failure # "\", {" #
        !interleave(!foreach(port, produced,
                             "::tenon::ResultKind::" # port.kind), ", ") #
        "}, " # Tenon_Strings<!foreach(port, handles, port.name)>.cpp # ", " #
        takesValues # ", " # rewrites # ", R\"tenon(" # brief # ")tenon\", " #
        Tenon_Strings<!foreach(port, produced, port.name)>.cpp # ", " #
        Tenon_Strings<advisedOn>.cpp # ", " #
        Tenon_Strings<advisedWith>.cpp # [{};
      return signature;
    }
    std::unique_ptr<::tenon::AnyRule>
    $cppClass::createRule(::mlir::Operation *topLevel) {
      return std::make_unique<::tenon::RuleModel<}] # rule # ", " # rewrites #
        ", " # takesValues # [{>>(topLevel);
    }
  }];
  let extraClassDefinition = sharedDefinitions;
}

// `transform.tenon.match.MNEMONIC`, for a question that has no rewrite.
multiclass Tenon_Matcher<string mnemonic, string brief, string doc,
                         dag options = (ins), list<Tenon_Port> produced = [],
                         list<Tenon_Handle> handles = [],
                         bit takesValues = false, string vendor = "tenon"> {
  def MatchOp : Tenon_Op<vendor # ".match." # mnemonic, NAME, "no match",
                         brief, options, produced, handles, takesValues, false,
                         [MatchOpInterface]> {
    let summary = brief;
    let description = doc;
  }
}

// `transform.tenon.MNEMONIC` and its twin `transform.tenon.match.MNEMONIC`.
//
//   verb          follows "cannot" in each refusal
//   erasesTarget  whether the applier consumes its target handle
//   handles       options that take a handle
//   takesValues   whether the rule also has `analyze(Value, Options)`
//   vendor        stands for `tenon` in the names of another project's ops
//   facts         the twin's results, which the rule's `describe` gives
multiclass Tenon_Rewrite<string mnemonic, string verb, string brief, string doc,
                         bit erasesTarget, dag options = (ins),
                         list<Tenon_Port> produced = [],
                         list<Tenon_Handle> handles = [],
                         bit takesValues = false, string vendor = "tenon",
                         list<Tenon_Param> facts = []> {
  defvar applier = vendor # "." # mnemonic;
  def MatchOp : Tenon_Op<vendor # ".match." # mnemonic, NAME, "cannot " # verb,
                         brief, options, facts, handles, takesValues, true,
                         [MatchOpInterface]> {
    let summary = "Succeeds where `transform." # applier # "` would";
    let description = "Takes the options of `transform." # applier #
        "` and gives its refusals, but changes nothing and consumes nothing.";
  }
  def Op : Tenon_Op<applier, NAME, "cannot " # verb, brief,
                    !con(options, (ins UnitAttr:$skip_refused,
                                       UnitAttr:$warn_refused)),
                    produced, handles, takesValues, true,
                    [TransformOpInterface,
                     DeclareOpInterfaceMethods<Tenon_ApplierOpInterface>]> {
    bit consumesTarget = erasesTarget;
    list<Tenon_Param> factPorts = facts;
    let summary = brief;
    let description = doc;
    let extraClassDefinition = sharedDefinitions #
        "bool $cppClass::erasesTarget() { return " # erasesTarget # "; }";
  }
}

#endif // TENON_INTERFACES_REWRITE_TD
