#include "tenon/python/native/Arguments.h"

namespace tenon::python {
namespace {

/// `DLTensor`, with which DLPack's older capsule starts.
struct DLPackArray {
  char *data;
  int32_t device, deviceNumber, rank;
  uint8_t code, bits;
  uint16_t lanes;
  const int64_t *sizes, *strides;
  uint64_t byteOffset;
};

/// `DLManagedTensorVersioned`.
struct VersionedDLPackArray {
  enum Flag { ReadOnly = 1, Copied = 2 };

  uint32_t major, minor;
  void *manager, *deleter;
  uint64_t flags;
  DLPackArray array;
};

struct DLPackType {
  uint8_t code, bits;
  const char *element;
};

} // namespace

static constexpr int32_t cpuDevice = 1, pinnedForCudaDevice = 3;

static constexpr DLPackType dlpackTypes[] = {{2, 32, "f32"},
                                             {2, 16, "f16"},
                                             {2, 64, "f64"},
                                             {4, 16, "bf16"},
                                             {6, 8, "i1"},
                                             {0, 8, "si8"},
                                             {0, 16, "si16"},
                                             {0, 32, "si32"},
                                             {0, 64, "si64"},
                                             {1, 8, "ui8"},
                                             {1, 16, "ui16"},
                                             {1, 32, "ui32"},
                                             {1, 64, "ui64"},
                                             {5, 64, "complex<f32>"},
                                             {5, 128, "complex<f64>"},
                                             {7, 8, "f8E3M4"},
                                             {8, 8, "f8E4M3"},
                                             {9, 8, "f8E4M3B11FNUZ"},
                                             {10, 8, "f8E4M3FN"},
                                             {11, 8, "f8E4M3FNUZ"},
                                             {12, 8, "f8E5M2"},
                                             {13, 8, "f8E5M2FNUZ"},
                                             {14, 8, "f8E8M0FNU"}};

static const char *spellElement(const DLPackArray &array) {
  for (auto [code, bits, element] : dlpackTypes)
    if (array.code == code && array.bits == bits && array.lanes == 1)
      return element;
  return "(a DLPack type that Tenon lacks)";
}

bool Arguments::add(PyObject *pair, PyObject *errorType) {
  PyObject *capsule, *element;
  if (!PyArg_UnpackTuple(pair, "argument", 2, 2, &capsule, &element))
    return false;
  if (element != Py_None) {
    auto *array =
        static_cast<NumPyArray *>(PyCapsule_GetPointer(capsule, nullptr));
    const char *name = array ? PyBytes_AsString(element) : nullptr;
    if (name)
      arrays.push_back({array->data, name, array->rank, array->sizes,
                        array->strides, !(array->flags & NumPyArray::Writable),
                        nullptr});
    return name;
  }

  // The capsule keeps its name, so it still releases the array.
  const DLPackArray *array = nullptr;
  bool isReadOnly = false;
  if (PyCapsule_IsValid(capsule, "dltensor")) {
    array =
        static_cast<DLPackArray *>(PyCapsule_GetPointer(capsule, "dltensor"));
  } else if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
    auto *versioned = static_cast<VersionedDLPackArray *>(
        PyCapsule_GetPointer(capsule, "dltensor_versioned"));
    if (versioned->major == 1) {
      array = &versioned->array;
      isReadOnly = versioned->flags & (VersionedDLPackArray::ReadOnly |
                                       VersionedDLPackArray::Copied);
    }
  }
  if (!array ||
      (array->device != cpuDevice && array->device != pinnedForCudaDevice)) {
    PyErr_Format(errorType, "argument %zu is not %s", arrays.size(),
                 array ? "in the CPU's memory" : "an array of DLPack 0 or 1");
    return false;
  }
  std::vector<int64_t> &inBytes = strides.emplace_back();
  for (int32_t dim = 0; array->strides && dim < array->rank; ++dim)
    inBytes.push_back(array->strides[dim] * (array->bits / 8));
  arrays.push_back({array->data + array->byteOffset, spellElement(*array),
                    array->rank, array->sizes,
                    inBytes.empty() ? nullptr : inBytes.data(), isReadOnly,
                    nullptr});
  return true;
}

} // namespace tenon::python
