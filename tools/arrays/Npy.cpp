#include "tenon/tools/arrays/Npy.h"

#include "tenon/tools/arrays/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace tenon::tools {

static constexpr StringLiteral magic = "\x93NUMPY";
/// NumPy's own limit.
static constexpr size_t maxRank = 64;

/// NumPy's type codes, and MLIR's names for them.
static constexpr std::pair<StringLiteral, StringLiteral> dtypes[] = {
    {"b1", "i1"},    {"i1", "si8"},          {"i2", "si16"},
    {"i4", "si32"},  {"i8", "si64"},         {"u1", "ui8"},
    {"u2", "ui16"},  {"u4", "ui32"},         {"u8", "ui64"},
    {"f2", "f16"},   {"f4", "f32"},          {"f8", "f64"},
    {"V2", "bf16"},  {"c8", "complex<f32>"}, {"c16", "complex<f64>"},
    {"f1", "f8E5M2"}};
/// What `ml_dtypes` saves its other types of one byte as.
static constexpr StringLiteral byteCode = "V1";

namespace {

/// Reads the Python dictionary at the start of a file.
class Header {
public:
  Error parse(StringRef text) {
    rest = text;
    if (!take("{"))
      return malformed();
    while (!take("}")) {
      std::optional<StringRef> key = takeString();
      if (!key || !take(":"))
        return malformed();
      if (*key == "descr" && take("["))
        return makeError("structured dtypes are not supported");
      if (!takeValue(*key) || (!take(",") && !rest.starts_with("}")))
        return malformed();
    }
    if (!descr || !isFortranOrder || !shape)
      return makeError("the header lacks 'descr', 'fortran_order' or 'shape'");
    return Error::success();
  }

  std::optional<StringRef> descr;
  std::optional<bool> isFortranOrder;
  std::optional<Shape> shape;

private:
  static std::string escape(StringRef text) {
    std::string escaped;
    raw_string_ostream os(escaped);
    printEscapedString(text, os);
    return escaped;
  }

  Error malformed() const {
    return makeError("the header is malformed at \"{0}\"",
                     escape(rest.take_front(20).rtrim()));
  }

  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  std::optional<StringRef> takeString() {
    for (StringRef quote : {"'", "\""}) {
      if (!take(quote))
        continue;
      StringRef text = rest.take_while(
          [&](char letter) { return isPrint(letter) && letter != quote[0]; });
      rest = rest.drop_front(text.size());
      return rest.consume_front(quote) ? std::optional(text) : std::nullopt;
    }
    return std::nullopt;
  }

  bool takeValue(StringRef key) {
    if (key == "descr")
      return (descr = takeString()).has_value();
    if (key == "fortran_order") {
      isFortranOrder = take("True");
      return *isFortranOrder || take("False");
    }
    if (key != "shape" || !take("("))
      return false;
    shape.emplace();
    while (!take(")")) {
      int64_t size;
      if (rest.consumeInteger(10, size) || size < 0 || shape->size() == maxRank)
        return false;
      shape->push_back(size);
      take("L"); // Python 2 marks long integers.
      if (!take(",") && !rest.starts_with(")"))
        return false;
    }
    return true;
  }

  StringRef rest;
};

} // namespace

/// Splits off the text of the header, and leaves the data in `file`.
static Expected<StringRef> takeHeader(StringRef &file) {
  if (file.starts_with("PK"))
    return makeError("this is an .npz archive; save one array with numpy.save");
  if (!file.consume_front(magic))
    return makeError("not an .npy file");
  if (file.size() < 6)
    return makeError("the file is cut off in its header");
  unsigned version = uint8_t(file[0]);
  if (version < 1 || version > 3)
    return makeError(".npy version {0} is not supported", version);
  size_t size = version == 1 ? support::endian::read16le(file.data() + 2)
                             : support::endian::read32le(file.data() + 2);
  file = file.drop_front(version == 1 ? 4 : 6);
  if (file.size() < size)
    return makeError("the file is cut off in its header");
  StringRef header = file.take_front(size);
  file = file.drop_front(size);
  return header;
}

Expected<Array> parseNpy(StringRef file) {
  Expected<StringRef> text = takeHeader(file);
  if (!text)
    return text.takeError();
  Header header;
  if (Error error = header.parse(*text))
    return error;

  StringRef code = *header.descr;
  bool isBigEndian = code.consume_front(">");
  code = code.ltrim("<|=");
  auto *dtype = find_if(dtypes, [&](auto row) { return row.first == code; });
  if (dtype == std::end(dtypes) && code != byteCode)
    return makeError("the dtype '{0}' is not supported", *header.descr);
  ArrayType type{code == byteCode ? ElementType{ElementType::Byte, 8}
                                  : *ElementType::parse(dtype->second),
                 *header.shape};
  if (Error error = type.checkSize())
    return error;
  size_t size = type.getNumElements() * type.element.getSize();
  if (file.size() != size)
    return makeError("the file is {0}: {1} takes {2} bytes, but {3} follow the "
                     "header",
                     file.size() < size ? "cut off" : "too long", type.str(),
                     size, file.size());

  Shape strides = type.getRowMajorStrides();
  if (*header.isFortranOrder) {
    ArrayType reversed{type.element, to_vector(reverse(type.shape))};
    strides = to_vector(reverse(reversed.getRowMajorStrides()));
  }
  Array array(type);
  char *data = array.getBytes().data();
  copyStrided(type, file.data(), strides, data, type.getRowMajorStrides());
  size_t partSize = type.element.getPartSize();
  for (size_t at = 0; isBigEndian && at < size; at += partSize)
    std::reverse(data + at, data + at + partSize);
  for (size_t at = 0; type.element.bits == 1 && at < size; ++at)
    data[at] = data[at] != 0;
  return array;
}

void writeNpy(const Array &array, raw_ostream &os) {
  const ArrayType &type = array.getType();
  auto *dtype = find_if(dtypes, [&](auto row) {
    return type.element.accepts(*ElementType::parse(row.second));
  });
  std::string header = "{'descr': '";
  header += type.element.getSize() == 1 ? "|" : "<";
  // NumPy can't load the 'f1' that it saves.
  header += type.element.isCode() || dtype == std::end(dtypes) ? byteCode
                                                               : dtype->first;
  header += "', 'fortran_order': False, 'shape': (";
  header += formatv("{0}", make_range(type.shape.begin(), type.shape.end()));
  header += type.shape.size() == 1 ? ",), }" : "), }";
  // The data starts at a multiple of 64 bytes, after a newline.
  size_t prefixSize = magic.size() + 4;
  header.resize(alignTo(prefixSize + header.size() + 1, 64) - prefixSize, ' ');
  header.back() = '\n';

  os << magic << '\1' << '\0';
  support::endian::write<uint16_t>(os, header.size(), endianness::little);
  os << header;
  if (type.element.bits >= 8) {
    os.write(array.getBytes().data(), array.getBytes().size());
    return;
  }
  // Compiled code defines only the element's own bits of a byte.
  for (char byte : array.getBytes())
    os << char(byte & maxUIntN(type.element.bits));
}

} // namespace tenon::tools
