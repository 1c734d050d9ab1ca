#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int64_t maxLanes = 64;

void readSizes(OptionReader &reader, StringRef name,
               ArrayRef<int64_t *> sizes) {
  SmallVector<int64_t> list(llvm::make_pointee_range(sizes));
  reader.read(name, list);
  if (list.size() != sizes.size() || llvm::any_of(list, [](int64_t size) {
        return size < 0 || size > maxOptionSize;
      }))
    return reader.reject(name, llvm::formatv("must be {0} sizes from 0 to {1}",
                                             sizes.size(), maxOptionSize));
  for (auto [size, given] : llvm::zip(sizes, list))
    *size = given;
}

void RegisterTile::readOptional(OptionReader &reader, StringRef name) {
  readSizes(reader, name, {&rows, &columns, &lanes});
  if (rows || columns || lanes)
    read(reader, name);
}

void RegisterTile::read(OptionReader &reader, StringRef name) {
  readSizes(reader, name, {&rows, &columns, &lanes});
  if (!rows || !columns || !lanes)
    reader.reject(name, "must give the rows, the columns and the lanes");
  else if (lanes > maxLanes || columns % lanes)
    reader.reject(
        name,
        llvm::formatv("must have at most {0} lanes, which divide the columns",
                      maxLanes));
  else if (rows * (columns / lanes) > maxVectors)
    reader.reject(name,
                  llvm::formatv("must have at most {0} vectors", maxVectors));
}

Attribute RegisterTile::toAttribute(MLIRContext *context) const {
  return DenseI64ArrayAttr::get(context, {rows, columns, lanes});
}

} // namespace tenon::cpu
