#include "tenon/tools/arrays/Array.h"

#include "tenon/tools/arrays/Error.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <charconv>
#include <cstring>

using namespace llvm;

namespace tenon::tools {

static_assert(endianness::native == endianness::little);

static constexpr uint64_t maxInputBytes = uint64_t(4) << 30;

static constexpr std::pair<StringLiteral, APFloat::Semantics> minifloats[] = {
    {"f8E5M2", APFloat::S_Float8E5M2},
    {"f8E4M3", APFloat::S_Float8E4M3},
    {"f8E3M4", APFloat::S_Float8E3M4},
    {"f8E4M3FN", APFloat::S_Float8E4M3FN},
    {"f8E5M2FNUZ", APFloat::S_Float8E5M2FNUZ},
    {"f8E4M3FNUZ", APFloat::S_Float8E4M3FNUZ},
    {"f8E4M3B11FNUZ", APFloat::S_Float8E4M3B11FNUZ},
    {"f8E8M0FNU", APFloat::S_Float8E8M0FNU},
    {"f6E2M3FN", APFloat::S_Float6E2M3FN},
    {"f6E3M2FN", APFloat::S_Float6E3M2FN},
    {"f4E2M1FN", APFloat::S_Float4E2M1FN}};

std::optional<ElementType> ElementType::parse(StringRef name) {
  for (auto [format, row] : enumerate(minifloats))
    if (row.first == name)
      return ElementType{
          Minifloat,
          APFloat::getSizeInBits(APFloat::EnumToSemantics(row.second)),
          unsigned(format)};
  static constexpr ElementType all[] = {
      {Signless, 1},  {Signless, 8}, {Signless, 16}, {Signless, 32},
      {Signless, 64}, {Signed, 8},   {Signed, 16},   {Signed, 32},
      {Signed, 64},   {Unsigned, 8}, {Unsigned, 16}, {Unsigned, 32},
      {Unsigned, 64}, {Index, 64},   {Float, 16},    {Float, 32},
      {Float, 64},    {BFloat, 16},  {Complex, 32},  {Complex, 64},
      {Signless, 4},  {Signed, 4},   {Unsigned, 4}};
  for (ElementType type : all)
    if (type.str() == name)
      return type;
  return std::nullopt;
}

std::string ElementType::str() const {
  static constexpr const char *prefixes[] = {"i", "si", "ui", "", "f", "bf"};
  if (kind == Index)
    return "index";
  if (kind == Byte)
    return "V1";
  if (kind == Minifloat)
    return minifloats[format].first.str();
  if (kind == Complex)
    return "complex<f" + std::to_string(bits) + ">";
  return prefixes[kind] + std::to_string(bits);
}

const fltSemantics &ElementType::getSemantics() const {
  if (kind == Minifloat)
    return APFloat::EnumToSemantics(minifloats[format].second);
  return kind == BFloat ? APFloat::BFloat() : APFloat::IEEEhalf();
}

bool ElementType::accepts(ElementType given) const {
  auto hasNoSign = [](Kind kind) { return kind == Signless || kind == Index; };
  if (given.kind == Byte)
    return isCode() || kind == Byte;
  if (bits != given.bits || format != given.format)
    return false;
  return kind == given.kind || (isInteger() && given.isInteger() &&
                                (hasNoSign(kind) || hasNoSign(given.kind)));
}

std::string ArrayType::str() const {
  std::string text;
  for (int64_t size : shape)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text + element.str();
}

bool ArrayType::isStatic() const {
  return all_of(shape, [](int64_t size) { return size >= 0; });
}

bool ArrayType::accepts(const ArrayType &given) const {
  return element.accepts(given.element) &&
         std::equal(shape.begin(), shape.end(), given.shape.begin(),
                    given.shape.end(), [](int64_t wanted, int64_t size) {
                      return wanted < 0 || wanted == size;
                    });
}

int64_t ArrayType::getNumElements() const { return product_of(shape); }

Shape ArrayType::getRowMajorStrides() const {
  Shape strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim-- > 1;)
    strides[dim - 1] = strides[dim] * shape[dim];
  return strides;
}

Error ArrayType::checkSize() const {
  // An empty dimension counts as 1, or the strides of the rest could overflow.
  uint64_t bytes = element.getSize();
  for (int64_t size : shape)
    bytes = SaturatingMultiply(bytes, std::max<uint64_t>(size, 1));
  if (bytes > maxInputBytes)
    return makeError("{0} is over the limit of {1} GiB for an argument", str(),
                     maxInputBytes >> 30);
  return Error::success();
}

Array::Array(ArrayType arrayType)
    : type(std::move(arrayType)),
      bytes(type.getNumElements() * type.element.getSize()) {}

int64_t Array::getInteger(size_t part) const {
  ElementType element = type.element;
  uint64_t raw = 0;
  std::memcpy(&raw, &bytes[part * element.getPartSize()],
              element.getPartSize());
  if (element.bits == 1)
    return raw & 1;
  return element.kind == ElementType::Unsigned
             ? raw & maxUIntN(element.bits)
             : SignExtend64(raw, element.bits);
}

void Array::setInteger(size_t part, int64_t value) {
  size_t size = type.element.getPartSize();
  value &= maxUIntN(type.element.bits);
  std::memcpy(&bytes[part * size], &value, size);
}

void Array::clearSpareBits() {
  if (type.element.bits < 8)
    for (size_t part = 0; part < bytes.size(); ++part)
      setInteger(part, getInteger(part));
}

double Array::getFloat(size_t part) const {
  int64_t raw = getInteger(part);
  if (type.element.bits == 64)
    return bit_cast<double>(raw);
  if (type.element.bits == 32)
    return bit_cast<float>(int32_t(raw));
  return APFloat(type.element.getSemantics(),
                 APInt(64, raw).trunc(type.element.bits))
      .convertToDouble();
}

void Array::setFloat(size_t part, double value) {
  if (type.element.bits == 64)
    return setInteger(part, bit_cast<int64_t>(value));
  if (type.element.bits == 32)
    return setInteger(part, bit_cast<int32_t>(float(value)));
  APFloat narrow(value);
  bool isInexact;
  narrow.convert(type.element.getSemantics(), APFloat::rmNearestTiesToEven,
                 &isInexact);
  setInteger(part, narrow.bitcastToAPInt().getZExtValue());
}

/// The shortest text that reads back as `value`.
template <typename T>
static std::string formatNumber(T value) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value).ptr};
}

std::string Array::formatElement(size_t index) const {
  auto formatFloat = [&](size_t part) {
    return type.element.bits == 64 ? formatNumber(getFloat(part))
                                   : formatNumber(float(getFloat(part)));
  };
  if (type.element.kind == ElementType::Unsigned)
    return formatNumber(uint64_t(getInteger(index)));
  if (type.element.isInteger())
    return formatNumber(getInteger(index));
  if (type.element.kind == ElementType::Complex)
    return "(" + formatFloat(2 * index) + "," + formatFloat(2 * index + 1) +
           ")";
  return formatFloat(index);
}

std::string Array::formatPosition(size_t index) const {
  Shape position = type.getRowMajorStrides();
  for (auto [coordinate, size] : zip(position, type.shape))
    coordinate = index / coordinate % size;
  return formatv("[{0}]", make_range(position.begin(), position.end()));
}

void Array::print(raw_ostream &os, size_t limit) const {
  os << type.str() << "=";
  Shape strides = type.getRowMajorStrides();
  // How many brackets open before this element, and close before it.
  auto getDepth = [&](size_t index) -> size_t {
    return strides.empty()
               ? 0
               : count_if(ArrayRef(strides).drop_back(),
                          [&](int64_t n) { return index % n == 0; });
  };
  for (size_t i = 0, count = type.getNumElements(); i < count; ++i) {
    if (i == limit) {
      os << " ...";
      return;
    }
    size_t depth = getDepth(i);
    os << (i && !depth ? " " : "") << std::string(depth, '[')
       << formatElement(i) << std::string(getDepth(i + 1), ']');
  }
}

void copyStrided(const ArrayType &type, const char *from,
                 ArrayRef<int64_t> fromStrides, char *to,
                 ArrayRef<int64_t> toStrides) {
  if (type.getNumElements() == 0)
    return;
  int64_t size = type.element.getSize();
  auto copy = [&](auto &self, size_t dim, const char *from, char *to) -> void {
    size_t left = type.shape.size() - dim;
    if (left == 0)
      std::memcpy(to, from, size);
    else if (left == 1 && fromStrides[dim] == 1 && toStrides[dim] == 1)
      std::memcpy(to, from, size * type.shape[dim]);
    else
      for (int64_t i = 0; i < type.shape[dim]; ++i)
        self(self, dim + 1, from + i * fromStrides[dim] * size,
             to + i * toStrides[dim] * size);
  };
  copy(copy, 0, from, to);
}

} // namespace tenon::tools
