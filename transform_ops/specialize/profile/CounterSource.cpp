#include "tenon/transform_ops/specialize/profile/CounterSource.h"

#include "tenon/transform_ops/specialize/profile/ValueProfile.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tenon::counter_source {

// In the text below, `$NAME` stands for what `expand` is given.

/// A counter is a hash table. Each slot is `slotHeader + width` words: a state
/// (0 free, 1 being filled, 2 filled), a count, how much of that count is being
/// written, and the values. One more slot counts the calls that found no room,
/// and its state says whether the counter was ever written.
constexpr unsigned slotBits = 14, slots = 1 << slotBits, slotHeader = 3;

/// No caller waits for another. One that meets a slot that is being filled goes
/// on to the next, so equal values may get two slots, which a reader adds up.
constexpr StringLiteral counting = R"mlir(
llvm.func internal @tenon.counts.slot(%table: !llvm.ptr, %width: i64, %number: i64) -> !llvm.ptr $private {
  %header = llvm.mlir.constant($header : i64) : i64
  %words = llvm.add %width, %header : i64
  %offset = llvm.mul %words, %number : i64
  %slot = llvm.getelementptr %table[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.return %slot : !llvm.ptr
}

llvm.func internal @tenon.counts.add(%table: !llvm.ptr, %width: i64, %values: !llvm.ptr) $private {
  $numbers
  %filled = llvm.mlir.constant(2 : i64) : i64
  %word = llvm.mlir.constant(8 : i64) : i64
  %probes = llvm.mlir.constant(64 : i64) : i64
  %shift = llvm.mlir.constant($shift : i64) : i64
  %golden = llvm.mlir.constant(0x9E3779B97F4A7C15 : i64) : i64
  %bytes = llvm.mul %width, %word : i64
  llvm.br ^hash(%zero, %zero : i64, i64)
^hash(%i: i64, %hash: i64):
  %at = llvm.getelementptr %values[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %value = llvm.load %at : !llvm.ptr -> i64
  %mixed = llvm.xor %hash, %value : i64
  %spread = llvm.mul %mixed, %golden : i64
  %home = llvm.lshr %spread, %shift : i64
  %next_i = llvm.add %i, %one : i64
  %more = llvm.icmp "ult" %next_i, %width : i64
  llvm.cond_br %more, ^hash(%next_i, %spread : i64, i64), ^probe(%zero : i64)
^probe(%tries: i64):
  %far = llvm.add %home, %tries : i64
  %number = llvm.urem %far, %slots : i64
  %slot = llvm.call @tenon.counts.slot(%table, %width, %number) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %held = llvm.getelementptr %slot[$header] : (!llvm.ptr) -> !llvm.ptr, i64
  %state = llvm.load %slot atomic acquire {alignment = 8 : i64} : !llvm.ptr -> i64
  llvm.switch %state : i64, ^next [0: ^claim, 2: ^compare]
^claim:
  %exchange = llvm.cmpxchg %slot, %zero, %one monotonic monotonic : !llvm.ptr, i64
  %claimed = llvm.extractvalue %exchange[1] : !llvm.struct<(i64, i1)>
  llvm.cond_br %claimed, ^fill, ^next
^fill:
  "llvm.intr.memcpy"(%held, %values, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.store %filled, %slot atomic release {alignment = 8 : i64} : i64, !llvm.ptr
  llvm.br ^count(%slot : !llvm.ptr)
^compare:
  %order = llvm.call @memcmp(%held, %values, %bytes) : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %same = llvm.icmp "eq" %order, %ok : i32
  llvm.cond_br %same, ^count(%slot : !llvm.ptr), ^next
^next:
  %next_tries = llvm.add %tries, %one : i64
  %again = llvm.icmp "ult" %next_tries, %probes : i64
  %other = llvm.call @tenon.counts.slot(%table, %width, %slots) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  llvm.cond_br %again, ^probe(%next_tries : i64), ^count(%other : !llvm.ptr)
^count(%found: !llvm.ptr):
  %count = llvm.getelementptr %found[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %before = llvm.atomicrmw add %count, %one release : !llvm.ptr, i64
  llvm.return
}

// Notes each count as it is now. Returns whether there is anything to write.
llvm.func internal @tenon.counts.take(%table: !llvm.ptr, %width: i64) -> i1 $private {
  $numbers
  llvm.br ^take(%zero, %zero : i64, i64)
^take(%number: i64, %seen: i64):
  %slot = llvm.call @tenon.counts.slot(%table, %width, %number) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %count = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %taken = llvm.getelementptr %slot[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %calls = llvm.load %count atomic acquire {alignment = 8 : i64} : !llvm.ptr -> i64
  llvm.store %calls, %taken : i64, !llvm.ptr
  %any = llvm.or %seen, %calls : i64
  %next = llvm.add %number, %one : i64
  %more = llvm.icmp "ult" %number, %slots : i64
  llvm.cond_br %more, ^take(%next, %any : i64, i64), ^done
^done:
  %was_written = llvm.load %slot : !llvm.ptr -> i64
  %is_first = llvm.xor %was_written, %one : i64
  %reasons = llvm.or %any, %is_first : i64
  %has_news = llvm.icmp "ne" %reasons, %zero : i64
  llvm.return %has_news : i1
}

// Drops what was taken, once it is in the file. Calls made meanwhile stay.
llvm.func internal @tenon.counts.drop(%table: !llvm.ptr, %width: i64) $private {
  $numbers
  llvm.br ^drop(%zero : i64)
^drop(%number: i64):
  %slot = llvm.call @tenon.counts.slot(%table, %width, %number) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %count = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %taken = llvm.getelementptr %slot[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %calls = llvm.load %taken : !llvm.ptr -> i64
  %before = llvm.atomicrmw sub %count, %calls monotonic : !llvm.ptr, i64
  %next = llvm.add %number, %one : i64
  %more = llvm.icmp "ult" %number, %slots : i64
  llvm.cond_br %more, ^drop(%next : i64), ^done
^done:
  llvm.store %one, %slot : i64, !llvm.ptr
  llvm.return
}

llvm.func internal @tenon.counts.print(%out: !llvm.ptr, %table: !llvm.ptr, %width: i64, %heading: !llvm.ptr) $private {
  $numbers
  $text(record) $text(row) $text(value) $text(calls) $text(end) $text(nothing) $text(comma)
  %0 = llvm.call @fprintf(%out, %record, %heading) $fprintf : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.br ^slot(%zero, %nothing : i64, !llvm.ptr)
^slot(%number: i64, %separator: !llvm.ptr):
  %slot = llvm.call @tenon.counts.slot(%table, %width, %number) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %taken = llvm.getelementptr %slot[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %held = llvm.getelementptr %slot[$header] : (!llvm.ptr) -> !llvm.ptr, i64
  %count = llvm.load %taken : !llvm.ptr -> i64
  %next = llvm.add %number, %one : i64
  %is_last = llvm.icmp "eq" %number, %slots : i64
  llvm.cond_br %is_last, ^end, ^look
^look:
  %is_unused = llvm.icmp "eq" %count, %zero : i64
  llvm.cond_br %is_unused, ^slot(%next, %separator : i64, !llvm.ptr), ^value(%zero, %row, %separator : i64, !llvm.ptr, !llvm.ptr)
^value(%i: i64, %format: !llvm.ptr, %before: !llvm.ptr):
  %at = llvm.getelementptr %held[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %bits = llvm.load %at : !llvm.ptr -> i64
  %1 = llvm.call @fprintf(%out, %format, %before, %bits) $fprintf : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> i32
  %next_i = llvm.add %i, %one : i64
  %more = llvm.icmp "ult" %next_i, %width : i64
  llvm.cond_br %more, ^value(%next_i, %value, %comma : i64, !llvm.ptr, !llvm.ptr), ^calls
^calls:
  %2 = llvm.call @fprintf(%out, %calls, %count) $fprintf : (!llvm.ptr, !llvm.ptr, i64) -> i32
  llvm.br ^slot(%next, %comma : i64, !llvm.ptr)
^end:
  %3 = llvm.call @fprintf(%out, %end, %count) $fprintf : (!llvm.ptr, !llvm.ptr, i64) -> i32
  llvm.return
}
)mlir";

constexpr StringLiteral writer = R"mlir(
llvm.func @$name(%path: !llvm.ptr) -> i32 $private {
  %ok = llvm.mlir.constant(0 : i32) : i32
  llvm.return %ok : i32
}
llvm.func internal @tenon.counts.at_exit.$name() $private {
  %null = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @$name(%null) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.mlir.global_dtors dtors = [@tenon.counts.at_exit.$name], priorities = [65535 : i32], data = [#llvm.zero]
)mlir";

constexpr StringLiteral counter = R"mlir(
llvm.mlir.global internal @$name.table(#llvm.zero) {alignment = 64 : i64} : !llvm.array<$words x i64>
llvm.func internal @$name($parameters) $private {
  %width = llvm.mlir.constant($width : i64) : i64
  %table = llvm.mlir.addressof @$name.table : !llvm.ptr
  %values = llvm.alloca %width x i64 : (i64) -> !llvm.ptr
  $stores
  llvm.call @tenon.counts.add(%table, %width, %values) : (!llvm.ptr, i64, !llvm.ptr) -> ()
  llvm.return
}
llvm.func internal @$name.write(%path: !llvm.ptr) -> i32 $private {
  %width = llvm.mlir.constant($width : i64) : i64
  %table = llvm.mlir.addressof @$name.table : !llvm.ptr
  %heading = llvm.mlir.addressof @$name.heading : !llvm.ptr
  %file = llvm.mlir.addressof @$name.file : !llvm.ptr
  %status = llvm.call @tenon.counts.write(%table, %width, %heading, %file, %path)
    : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.return %status : i32
}
)mlir";

/// The table is searched by the value, which may be poison.
constexpr StringLiteral store = R"mlir(
  %frozen{0} = llvm.freeze %value{0} : i64
  %at{0} = llvm.getelementptr %values[{0}] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %frozen{0}, %at{0} : i64, !llvm.ptr
)mlir";

constexpr StringLiteral numbers = R"mlir(
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %slots = llvm.mlir.constant($slots : i64) : i64
  %ok = llvm.mlir.constant(0 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
)mlir";

using Definitions = std::initializer_list<std::pair<StringRef, std::string>>;

static std::string expand(std::string text, Definitions definitions) {
  for (const auto &[name, meaning] : definitions)
    text = join(split(text, "$" + name.str()), meaning);
  return join(split(text, "$private"),
              R"(attributes {sym_visibility = "private"})");
}

static std::string defineText(const Twine &name, StringRef text) {
  std::string escaped;
  raw_string_ostream stream(escaped);
  printEscapedString(text, stream);
  return formatv("llvm.mlir.global private constant @{0}(\"{1}\\00\")\n",
                 name.str(), escaped);
}

std::string getShared() {
  std::string version = std::to_string(ValueProfile::version);
  const Definitions texts = {
      {"opening", R"({"tenon_profile": )" + version + ", \"records\": [\n"},
      {"scan", R"( { "tenon_profile" : )" + version + R"( , "records" : [%n)"},
      {"joint", ",\n"},
      {"record", R"({%s, "counts": [)"},
      {"row", "%s\n  {\"values\": [%lld"},
      {"value", "%s %lld"},
      {"calls", R"(], "calls": %llu})"},
      {"end", "\n], \"other_calls\": %llu}\n]}\n"},
      {"nothing", ""},
      {"comma", ","},
      {"read", "re"},
      {"create", "we"},
      {"lock_name", "%s.lock"},
      {"draft_name", "%s.new"},
      {"failure", "error: cannot write the profile '%s': %m\n"},
      {"foreign", "error: cannot add to '%s': it is not a whole profile of "
                  "version " +
                      version + "; remove it, or name another file\n"}};
  std::string source =
      expand((counting + writing).str(),
             {{"numbers", numbers.str()},
              {"slots", std::to_string(slots)},
              {"shift", std::to_string(64 - slotBits)},
              {"header", std::to_string(slotHeader)},
              {"fprintf", "vararg(!llvm.func<i32 (ptr, ptr, ...)>)"},
              {"snprintf", "vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>)"}});
  for (const auto &[name, text] : texts) {
    std::string global = "tenon.counts.text." + name.str();
    source = expand(source, {{"text(" + name.str() + ")",
                              formatv("%{0} = llvm.mlir.addressof @{1} : "
                                      "!llvm.ptr\n",
                                      name, global)}}) +
             defineText(global, text);
  }
  return source;
}

std::string getWriter(StringRef name) {
  return expand(writer.str(), {{"name", name.str()}});
}

std::string getCounter(StringRef name, size_t width, StringRef heading,
                       StringRef file) {
  SmallVector<std::string> parameters;
  std::string stores;
  for (size_t position : seq(width)) {
    parameters.push_back(formatv("%value{0}: i64", position));
    stores += formatv(store.data(), position);
  }
  return expand(counter.str(),
                {{"name", name.str()},
                 {"width", std::to_string(width)},
                 {"words", std::to_string((slots + 1) * (slotHeader + width))},
                 {"parameters", join(parameters, ", ")},
                 {"stores", stores}}) +
         defineText(name + ".heading", heading) +
         defineText(name + ".file", file);
}

} // namespace tenon::counter_source
