// The values that tenon-run passes to a function and gets back.

#ifndef TENON_TOOLS_ARRAYS_ARRAY_H
#define TENON_TOOLS_ARRAYS_ARRAY_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tenon::tools {

struct ElementType {
  /// A `Minifloat` has at most 8 bits. A `Byte` is what an .npy file holds for
  /// any type that NumPy lacks and that fits in one.
  enum Kind {
    Signless,
    Signed,
    Unsigned,
    Index,
    Float,
    BFloat,
    Complex,
    Minifloat,
    Byte
  };

  /// Reads MLIR's spelling. Empty for a type that arrays can't hold.
  static std::optional<ElementType> parse(llvm::StringRef name);
  std::string str() const;

  bool isInteger() const { return kind <= Index; }
  /// Whether an element is the low bits of a byte, and has no type in C.
  bool isCode() const { return kind == Minifloat || bits == 4; }
  /// Of a float that is narrower than f32.
  const llvm::fltSemantics &getSemantics() const;
  /// A complex number has two parts, anything else one.
  unsigned getNumParts() const { return kind == Complex ? 2 : 1; }
  size_t getPartSize() const { return (bits + 7) / 8; }
  size_t getSize() const { return getNumParts() * getPartSize(); }

  /// Whether a value of type `given` can be passed as one of this type.
  bool accepts(ElementType given) const;

  Kind kind;
  /// The width of one part.
  unsigned bits;
  /// Tells minifloats apart.
  unsigned format = 0;
};

using Shape = llvm::SmallVector<int64_t>;

/// A scalar has an empty shape. A negative size is a dynamic one.
struct ArrayType {
  std::string str() const;
  bool isStatic() const;
  bool accepts(const ArrayType &given) const;
  int64_t getNumElements() const;
  Shape getRowMajorStrides() const;

  /// Fails if an input of this static type would be too large to make.
  llvm::Error checkSize() const;

  ElementType element;
  Shape shape;
};

/// Owns elements in row-major order. Accessors index parts, not elements.
class Array {
public:
  explicit Array(ArrayType type);

  const ArrayType &getType() const { return type; }
  llvm::MutableArrayRef<char> getBytes() { return bytes; }
  llvm::ArrayRef<char> getBytes() const { return bytes; }
  size_t getNumParts() const {
    return bytes.size() / type.element.getPartSize();
  }

  /// Extends as the type's signedness says; i1 is 0 or 1.
  int64_t getInteger(size_t part) const;
  void setInteger(size_t part, int64_t value);
  /// Clears the bits of each byte that a narrower element leaves over.
  void clearSpareBits();
  double getFloat(size_t part) const;
  /// A minifloat must have a value near `value`.
  void setFloat(size_t part, double value);

  std::string formatElement(size_t index) const;
  /// The coordinates of an element, as `[2, 17]`.
  std::string formatPosition(size_t index) const;
  /// Prints as `2x2xi32=[1 2][3 4]`, leaving out elements past `limit`.
  void print(llvm::raw_ostream &os, size_t limit) const;

private:
  ArrayType type;
  std::vector<char> bytes;
};

/// Copies all elements of `type` between two layouts. Strides count elements.
void copyStrided(const ArrayType &type, const char *from,
                 llvm::ArrayRef<int64_t> fromStrides, char *to,
                 llvm::ArrayRef<int64_t> toStrides);

} // namespace tenon::tools

#endif // TENON_TOOLS_ARRAYS_ARRAY_H
