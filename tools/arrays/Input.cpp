#include "tenon/tools/arrays/Input.h"

#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/arrays/Npy.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <random>

using namespace llvm;

namespace tenon::tools {

/// Reads `8x16xf32`, `8x16` or `f32`.
static Expected<ArrayType> parseType(StringRef text, ElementType element) {
  ArrayType type{element, {}};
  StringRef rest = text;
  while (!rest.empty() && isDigit(rest.front())) {
    if (rest.consumeInteger(10, type.shape.emplace_back()))
      return makeError("a size in '{0}' is too large", text);
    if (rest.empty())
      return type;
    if (!rest.consume_front("x"))
      return makeError("'{0}' is not a shape such as 8x16", text);
  }
  std::optional<ElementType> named = ElementType::parse(rest);
  if (!named)
    return makeError("'{0}' is not a shape such as 8x16 or 8x16xf32, nor an "
                     "@file",
                     text);
  type.element = *named;
  return type;
}

static Error checkAccepts(const ArrayType &wanted, const ArrayType &given) {
  if (wanted.accepts(given))
    return Error::success();
  return makeError("expected {0}, but got {1}", wanted.str(), given.str());
}

Expected<InputSpec> InputSpec::parse(StringRef text, const ArrayType &wanted) {
  if (text.consume_front("@"))
    return InputSpec{NpyFile, wanted, text};

  text = text.trim();
  auto [head, values] = text.split('=');
  head = head.trim();
  InputSpec spec{text.contains('=') ? Values : Random, wanted, values};
  if (spec.source == Values && spec.text.consume_front("@"))
    spec.source = RawFile;

  // For a scalar, a bare number is the value and not a shape.
  if (spec.source == Random && wanted.shape.empty() && head != "_" &&
      !ElementType::parse(head) && !head.contains('x'))
    return InputSpec{Values, wanted, text};

  if (head != "_") {
    Expected<ArrayType> given = parseType(head, wanted.element);
    if (!given)
      return given.takeError();
    if (Error error = checkAccepts(wanted, *given))
      return error;
    spec.type.shape = given->shape;
  }
  if (!spec.type.isStatic())
    return makeError("{0} has a dynamic shape: give its sizes with --input",
                     wanted.str());
  if (Error error = spec.type.checkSize())
    return error;
  return spec;
}

/// Integers are small, so that they can be sizes and trip counts, and not
/// zero, so that they can be divisors.
static void fillRandomly(Array &array, uint64_t seed) {
  // The standard fixes this engine's output, but not that of its distributions.
  std::mt19937_64 random(seed);
  ElementType type = array.getType().element;
  bool isPositive = type.kind == ElementType::Minifloat &&
                    !APFloat::semanticsHasSignedRepr(type.getSemantics());
  for (size_t i = 0, count = array.getNumParts(); i < count; ++i) {
    uint64_t bits = random();
    int64_t magnitude = 1 + (bits >> 1) % (type.bits == 4 ? 7 : 100);
    double real = (bits >> 11) * 0x1p-52 - 1;
    if (!type.isInteger())
      array.setFloat(i, isPositive ? (real + 1) / 2 + 0x1p-53 : real);
    else if (type.bits == 1)
      array.setInteger(i, bits);
    else if (type.kind == ElementType::Index)
      array.setInteger(i, 1 + bits % 4);
    else if (type.kind == ElementType::Unsigned)
      array.setInteger(i, 1 + bits % (type.bits == 4 ? 15 : 255));
    else
      array.setInteger(i, bits & 1 ? -magnitude : magnitude);
  }
}

static bool parseInteger(StringRef word, ElementType type, int64_t &value) {
  if (type.bits == 1 && (word == "true" || word == "false")) {
    value = word == "true";
    return true;
  }
  if (word.starts_with("-"))
    return type.kind != ElementType::Unsigned &&
           !word.getAsInteger(10, value) && isIntN(type.bits, value);
  word.consume_front("+");
  uint64_t magnitude;
  if (word.getAsInteger(10, magnitude))
    return false;
  value = magnitude;
  return isUIntN(type.bits - (type.kind == ElementType::Signed), magnitude);
}

/// A minifloat may lack NaN, infinities, zero or a sign.
static bool isInRange(double value, const fltSemantics &semantics) {
  if (std::isnan(value))
    return APFloat::semanticsHasNaN(semantics);
  if (std::isinf(value))
    return APFloat::semanticsHasInf(semantics);
  return std::abs(value) <= APFloat::getLargest(semantics).convertToDouble() &&
         (APFloat::semanticsHasSignedRepr(semantics) ||
          value >= APFloat::getSmallest(semantics).convertToDouble());
}

static bool parsePart(StringRef word, Array &array, size_t part) {
  ElementType type = array.getType().element;
  if (type.isInteger()) {
    int64_t value = 0;
    bool isValid = parseInteger(word, type, value);
    array.setInteger(part, value);
    return isValid;
  }
  double value;
  if (word.contains('\0') || !to_float(word, value) ||
      (type.kind == ElementType::Minifloat &&
       !isInRange(value, type.getSemantics())))
    return false;
  array.setFloat(part, value);
  return !std::isinf(array.getFloat(part)) || word.contains_insensitive("inf");
}

static Error fillWithValues(Array &array, StringRef text) {
  SmallVector<StringRef> words;
  SplitString(text, words, " \t\r\n,[]()");
  const ArrayType &type = array.getType();
  size_t count = array.getNumParts();
  if (words.size() != count && words.size() != type.element.getNumParts())
    return makeError("{0} takes {1} value(s), but got {2}", type.str(), count,
                     words.size());
  for (size_t i = 0; i < std::min(count, words.size()); ++i)
    if (!parsePart(words[i], array, i))
      return makeError("'{0}' is not a value of type {1}", words[i],
                       type.element.str());
  // One element stands for all.
  for (size_t i = words.size(); i < count; ++i)
    array.setInteger(i, array.getInteger(i - words.size()));
  return Error::success();
}

static Expected<Array> readArray(const InputSpec &spec) {
  auto file = readFile(spec.text);
  if (!file)
    return file.takeError();
  StringRef bytes = (*file)->getBuffer();
  if (spec.source == InputSpec::RawFile) {
    Array array(spec.type);
    if (bytes.size() != array.getBytes().size())
      return makeError("{0} takes {1} bytes, but '{2}' has {3}",
                       spec.type.str(), array.getBytes().size(), spec.text,
                       bytes.size());
    copy(bytes, array.getBytes().begin());
    array.clearSpareBits();
    return array;
  }
  Expected<Array> stored = parseNpy(bytes);
  if (!stored)
    return withPlace(spec.text, stored.takeError());
  if (Error error = checkAccepts(spec.type, stored->getType()))
    return withPlace(spec.text, std::move(error));
  Array array({spec.type.element, stored->getType().shape});
  copy(stored->getBytes(), array.getBytes().begin());
  array.clearSpareBits();
  return array;
}

Expected<Array> InputSpec::make(uint64_t seed) const {
  if (source == NpyFile || source == RawFile)
    return readArray(*this);
  Array array(type);
  if (source == Random)
    fillRandomly(array, seed);
  else if (Error error = fillWithValues(array, text))
    return error;
  return array;
}

} // namespace tenon::tools
