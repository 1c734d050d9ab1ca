#include "tenon/target/Processor.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/PPCTargetParser.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <map>
#include <mutex>
#include <unistd.h>

using namespace llvm;

namespace tenon {

using Features = StringMap<bool>;

constexpr int64_t kib = 1024;

bool Processor::hasFma() const {
  if (triple.isX86())
    return has("fma") || has("fma4");
  if (triple.isRISCV())
    return has("d");
  return triple.isAArch64() || triple.isPPC() || triple.isSystemZ() ||
         triple.isLoongArch64();
}

static StringRef getBaselineCpu(const Triple &triple) {
  if (triple.isX86())
    return "x86-64";
  if (triple.isRISCV())
    return triple.isArch64Bit() ? "generic-rv64" : "generic-rv32";
  return "generic";
}

static Verdict<Features> listX86Features(StringRef cpu) {
  if (X86::parseArchX86(cpu) == X86::CK_None)
    return refuse("'{0}' is not an x86 processor", cpu);
  SmallVector<StringRef> listed;
  X86::getFeaturesForCPU(cpu, listed);
  Features features;
  for (StringRef name : listed) {
    features[name] = true;
    X86::updateImpliedFeatures(name, /*Enabled=*/true, features);
  }
  return features;
}

static Verdict<Features> listAArch64Features(StringRef cpu) {
  std::optional<AArch64::CpuInfo> info = AArch64::parseCpu(cpu);
  if (!info)
    return refuse("'{0}' is not an AArch64 processor", cpu);
  AArch64::ExtensionSet extensions;
  extensions.addCPUDefaults(*info);
  std::vector<StringRef> listed;
  extensions.toLLVMFeatureList(listed);
  Features features;
  for (StringRef name : listed)
    features[name.drop_front()] = name.starts_with("+");
  return features;
}

static Verdict<Features> listRiscVFeatures(const Triple &triple,
                                           StringRef cpu) {
  if (!RISCV::parseCPU(cpu, triple.isArch64Bit()))
    return refuse("'{0}' is not a RISC-V processor", cpu);
  SmallVector<std::string> listed;
  RISCV::getFeaturesForCPU(cpu, listed);
  Features features;
  for (const std::string &name : listed)
    features[name] = true;
  // LLVM's generic processor has integers alone, but Linux asks for RV64GC.
  if (triple.isOSLinux() && cpu == getBaselineCpu(triple))
    for (StringRef name : {"m", "a", "f", "d", "c", "zicsr", "zifencei"})
      features[name] = true;
  return features;
}

static Verdict<Features> listFeatures(const Triple &triple, StringRef cpu) {
  if (triple.isX86())
    return listX86Features(cpu);
  if (triple.isAArch64())
    return listAArch64Features(cpu);
  if (triple.isRISCV())
    return listRiscVFeatures(triple, cpu);
  if (triple.isPPC() && !PPC::isValidCPU(PPC::normalizeCPUName(cpu)))
    return refuse("'{0}' is not a PowerPC processor", cpu);
  return Features();
}

/// The caches are those of the smallest common processors of each kind.
static void setSizes(Processor &processor) {
  if (processor.triple.isAArch64()) {
    processor.vectorRegisters = 32;
    processor.l1Bytes = 64 * kib;
    processor.l2Bytes = 512 * kib;
  } else if (processor.has("avx512f")) {
    processor.vectorBytes = 64;
    processor.vectorRegisters = 32;
    processor.l2Bytes = 1024 * kib;
  } else if (processor.has("avx")) {
    processor.vectorBytes = 32;
    processor.l2Bytes = 512 * kib;
  }
  StringRef cpu = processor.cpu;
  bool splitsVectors =
      cpu == "znver1" || cpu.starts_with("bdver") || cpu.starts_with("btver");
  processor.datapathBytes = splitsVectors ? 16 : processor.vectorBytes;
  if (processor.triple.isPPC64() || cpu.starts_with("apple-"))
    processor.cacheLineBytes = 128;
}

static Processor describeHost(const Triple &triple) {
  Processor host;
  host.triple = triple;
  host.cpu = sys::getHostCPUName();
  host.isHost = true;
  host.features = std::make_shared<Features>(sys::getHostCPUFeatures());
  setSizes(host);
  // Not every system reports its caches.
  for (auto [size, name] : {std::pair{&host.l1Bytes, _SC_LEVEL1_DCACHE_SIZE},
                            {&host.l2Bytes, _SC_LEVEL2_CACHE_SIZE},
                            {&host.cacheLineBytes, _SC_LEVEL1_DCACHE_LINESIZE}})
    if (long bytes = sysconf(name); bytes > 0)
      *size = bytes;
  return host;
}

static Verdict<Processor> describeAnew(StringRef tripleName, StringRef cpu) {
  Triple host(sys::getProcessTriple());
  Triple triple =
      tripleName.empty() ? host : Triple(Triple::normalize(tripleName));
  if (triple.getArch() == Triple::UnknownArch)
    return refuse("'{0}' is not a target triple", tripleName);
  if (triple.getArch() == host.getArch() && (cpu.empty() || cpu == "native"))
    return describeHost(triple);
  if (cpu == "native")
    return refuse("the processor 'native' is not one of '{0}'", tripleName);

  Processor processor;
  processor.triple = triple;
  processor.cpu =
      cpu.empty() || cpu == "generic" ? getBaselineCpu(triple) : cpu;
  Verdict<Features> features = listFeatures(triple, processor.cpu);
  if (features.isRefused())
    return features.takeRefusal();
  processor.features = std::make_shared<Features>(std::move(*features));
  setSizes(processor);
  return processor;
}

Verdict<Processor> describeProcessor(StringRef triple, StringRef cpu) {
  // Asking the host takes milliseconds in a virtual machine.
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, Verdict<Processor>>
      known;
  std::scoped_lock lock(mutex);
  std::pair key(triple.str(), cpu.str());
  auto found = known.find(key);
  if (found == known.end())
    found = known.emplace(key, describeAnew(triple, cpu)).first;
  return found->second;
}

Verdict<Processor> findProcessor(mlir::Operation *op, StringRef triple,
                                 StringRef cpu) {
  mlir::Operation *nearest = nullptr;
  for (; op; op = op->getParentOp()) {
    for (auto [value, name] :
         {std::pair{&triple, targetTripleName}, {&cpu, targetCpuName}}) {
      mlir::Attribute attribute = op->getDiscardableAttr(name);
      if (!attribute || !value->empty())
        continue;
      auto text = dyn_cast<mlir::StringAttr>(attribute);
      if (!text)
        return refuse("'{0}' is {1}, not a string", name, attribute)
            .note(op, "it is given here");
      *value = text.getValue();
      nearest = nearest ? nearest : op;
    }
  }
  Verdict<Processor> processor = describeProcessor(triple, cpu);
  if (processor.isRefused() && nearest)
    return processor.takeRefusal().note(nearest, "the target is named here");
  return processor;
}

} // namespace tenon
