#include "tenon/transform_ops/cpu/lowering/arithmetic/LibraryNames.h"

using namespace mlir;

namespace tenon {

static const StringRef withIntrinsic[] = {
    "acos",  "asin",      "atan", "atan2", "ceil", "cos",   "cosh", "exp",
    "exp2",  "floor",     "fma",  "fmod",  "log",  "log10", "log2", "pow",
    "round", "roundeven", "sin",  "sinh",  "tan",  "tanh",  "trunc"};
static const StringRef withoutIntrinsic[] = {
    "acosh", "asinh", "atanh", "cbrt", "erf", "erfc", "expm1", "log1p"};
static const StringRef forSine[] = {"sincos"};
static const StringRef forPower[] = {"exp", "exp2", "exp10", "ldexp", "cbrt"};
static const StringRef forExp2[] = {"ldexp"};
/// Instructions for f32 and f64, but calls for some wider types.
static const StringRef forWideTypes[] = {"sqrt", "fmax", "fmin"};

static bool isListed(StringRef name) {
  return llvm::is_contained(withIntrinsic, name) || lacksIntrinsic(name);
}

StringRef getLibmName(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "arith.remf")
    return "fmod";
  if (name == "math.powf")
    return "pow";
  return name.consume_front("math.") && isListed(name) ? name : "";
}

bool lacksIntrinsic(StringRef libmName) {
  return llvm::is_contained(withoutIntrinsic, libmName);
}

ArrayRef<StringRef> getSubstitutes(StringRef libmName) {
  if (libmName == "sin" || libmName == "cos")
    return forSine;
  if (libmName == "pow")
    return forPower;
  if (libmName == "exp2")
    return forExp2;
  return {};
}

bool isLibmName(StringRef name) {
  return llvm::any_of(
      ArrayRef<StringRef>{"", "f", "l", "f128"}, [&](StringRef suffix) {
        StringRef stem = name;
        return stem.consume_back(suffix) &&
               (isListed(stem) || llvm::is_contained(forSine, stem) ||
                llvm::is_contained(forPower, stem) ||
                llvm::is_contained(forWideTypes, stem));
      });
}

bool isRuntimeName(StringRef name) {
  static const StringRef names[] = {
      "abort",      "aligned_alloc", "calloc",     "free",        "malloc",
      "memcpy",     "memmove",       "memrefCopy", "memset",      "printBF16",
      "printClose", "printComma",    "printF16",   "printF32",    "printF64",
      "printI64",   "printNewline",  "printOpen",  "printString", "printU64",
      "puts"};
  return llvm::is_contained(names, name);
}

} // namespace tenon
