// Reads the capsules in which NumPy and DLPack describe an array.

#ifndef TENON_PYTHON_NATIVE_ARGUMENTS_H
#define TENON_PYTHON_NATIVE_ARGUMENTS_H

#include "tenon/capi/Runtime.h"
#include "tenon/python/StableAbi.h"

#include <vector>

namespace tenon::python {

/// What NumPy's `__array_struct__` points to.
struct NumPyArray {
  enum Flag {
    Aligned = 0x100,
    Native = 0x200,
    Writable = 0x400,
    Typed = 0x800
  };

  int two, rank;
  char kind;
  int elementBytes, flags;
  const int64_t *sizes, *strides;
  void *data;
  PyObject *dtype;
};

/// Views of arrays, which last as long as their capsules do.
class Arguments {
public:
  /// Takes a pair of NumPy's capsule and its element type, or of DLPack's and
  /// None. Raises, and returns false, for an array that no model could take.
  bool add(PyObject *pair, PyObject *errorType);

  std::vector<TenonArray> arrays;

private:
  std::vector<std::vector<int64_t>> strides;
};

} // namespace tenon::python

#endif // TENON_PYTHON_NATIVE_ARGUMENTS_H
