// The processor that code is made for: its vectors, features and caches.

#ifndef TENON_TARGET_PROCESSOR_H
#define TENON_TARGET_PROCESSOR_H

#include "tenon/interfaces/Refusal.h"
#include "tenon/target/CacheLine.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Triple.h"

#include <memory>

namespace tenon {

/// The attributes that name the processor for an op and all that is in it.
inline constexpr llvm::StringLiteral targetTripleName = "tenon.target_triple";
inline constexpr llvm::StringLiteral targetCpuName = "tenon.target_cpu";

struct Processor {
  /// Takes LLVM's name of a feature, without a sign: `avx2`, `dotprod`.
  bool has(llvm::StringRef feature) const { return features->lookup(feature); }
  /// Whether a fused multiply and add of f32 or f64 is one instruction.
  bool hasFma() const;
  /// A cautious guess at one core's part of the cache that all share.
  int64_t getLastCacheBytes() const { return 8 * l2Bytes; }
  bool isLittleEndian() const { return triple.isLittleEndian(); }

  int64_t vectorBytes = 16;
  /// What its arithmetic units take at once. A wider vector counts as several
  /// instructions.
  int64_t datapathBytes = 16;
  int64_t vectorRegisters = 16;
  /// A core's own data caches.
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 256 << 10;
  int64_t cacheLineBytes = tenon::cacheLineBytes;

  llvm::Triple triple;
  /// LLVM's name, which is never empty or `native`.
  std::string cpu;
  /// Whether this was read from the machine that is running.
  bool isHost = false;
  /// Includes those that others imply. The host also lists those it lacks.
  std::shared_ptr<const llvm::StringMap<bool>> features;
};

/// Describes the processor that LLVM names so. An empty `triple` is the host's.
/// An empty `cpu` is the host, or the baseline of another architecture, for
/// which `generic` also stands.
Verdict<Processor> describeProcessor(llvm::StringRef triple,
                                     llvm::StringRef cpu);

/// Describes the processor that the nearest attributes around `op` name, or
/// else the host. A `triple` or `cpu` that is given overrides its attribute.
/// Descriptions are remembered, so a call costs only the search.
Verdict<Processor> findProcessor(mlir::Operation *op,
                                 llvm::StringRef triple = {},
                                 llvm::StringRef cpu = {});

} // namespace tenon

#endif // TENON_TARGET_PROCESSOR_H
