#include "tenon/transform_ops/specialize/profile/CounterSource.h"

#include "tenon/transform_ops/specialize/profile/ValueProfile.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tenon::counter_source {

const StringLiteral library = R"mlir(
llvm.func @access(!llvm.ptr, i32) -> i32
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
llvm.func @fclose(!llvm.ptr) -> i32
llvm.func @ferror(!llvm.ptr) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @fgetc(!llvm.ptr) -> i32
llvm.func @fileno(!llvm.ptr) -> i32
llvm.func @flock(i32, i32) -> i32
llvm.func @fopen(!llvm.ptr, !llvm.ptr) -> !llvm.ptr
llvm.func @fprintf(!llvm.ptr, !llvm.ptr, ...) -> i32
llvm.func @fputc(i32, !llvm.ptr) -> i32
llvm.func @fscanf(!llvm.ptr, !llvm.ptr, ...) -> i32
llvm.func @fsync(i32) -> i32
llvm.func @getpid() -> i32
llvm.func @memcmp(!llvm.ptr, !llvm.ptr, i64) -> i32
llvm.func @rename(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @rewind(!llvm.ptr)
llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
llvm.func @unlink(!llvm.ptr) -> i32
)mlir";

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

/// A writer locks `PATH.lock`, copies the profile and one more record to
/// `PATH.new`, and renames that. So writers in any process add to each other's
/// counts, and a reader sees a whole file. Each `i32` result is 0 on success.
constexpr StringLiteral writing = R"mlir(
llvm.func internal @tenon.counts.fail(%format: !llvm.ptr, %path: !llvm.ptr) -> i32 $private {
  %failed = llvm.mlir.constant(1 : i32) : i32
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %0 = llvm.call @dprintf(%stderr, %format, %path) vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.return %failed : i32
}

// The length of a profile through its last record. It is 0 for a blank file, and -1 for any other.
llvm.func internal @tenon.counts.measure(%old: !llvm.ptr) -> i64 $private {
  $numbers
  $text(scan)
  %foreign = llvm.mlir.constant(-1 : i64) : i64
  %byte = llvm.mlir.constant(8 : i32) : i32
  %three_bytes = llvm.mlir.constant(0xFFFFFF : i32) : i32
  // "}]}"
  %closing = llvm.mlir.constant(0x7D5D7D : i32) : i32
  %matched = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %ok, %matched : i32, !llvm.ptr
  %0 = llvm.call @fscanf(%old, %scan, %matched) $fprintf : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.call @rewind(%old) : (!llvm.ptr) -> ()
  llvm.br ^read(%zero, %ok, %zero, %zero, %zero : i64, i32, i64, i64, i64)
// Keeps the last three characters that are not white space, and where each ends.
^read(%length: i64, %tail: i32, %third: i64, %second: i64, %last: i64):
  %letter = llvm.call @fgetc(%old) : (!llvm.ptr) -> i32
  %longer = llvm.add %length, %one : i64
  llvm.switch %letter : i32, ^keep [-1: ^judge, 9: ^skip, 10: ^skip, 13: ^skip, 32: ^skip]
^skip:
  llvm.br ^read(%longer, %tail, %third, %second, %last : i64, i32, i64, i64, i64)
^keep:
  %shifted = llvm.shl %tail, %byte : i32
  %joined = llvm.or %shifted, %letter : i32
  %kept = llvm.and %joined, %three_bytes : i32
  llvm.br ^read(%longer, %kept, %second, %last, %longer : i64, i32, i64, i64, i64)
^judge:
  %opening = llvm.load %matched : !llvm.ptr -> i32
  %opens = llvm.icmp "ne" %opening, %ok : i32
  %closes = llvm.icmp "eq" %tail, %closing : i32
  %is_whole = llvm.and %opens, %closes : i1
  %is_blank = llvm.icmp "eq" %last, %zero : i64
  %is_usable = llvm.or %is_whole, %is_blank : i1
  %result = llvm.select %is_usable, %third, %foreign : i1, i64
  llvm.return %result : i64
}

// Writes all that comes before the new record.
llvm.func internal @tenon.counts.begin(%out: !llvm.ptr, %path: !llvm.ptr) -> i32 $private {
  $numbers
  $text(read) $text(opening) $text(joint) $text(failure) $text(foreign)
  %missing = llvm.call @access(%path, %ok) : (!llvm.ptr, i32) -> i32
  llvm.switch %missing : i32, ^print(%opening : !llvm.ptr) [0: ^open]
^open:
  %old = llvm.call @fopen(%path, %read) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %is_closed = llvm.icmp "eq" %old, %null : !llvm.ptr
  llvm.cond_br %is_closed, ^fail(%failure : !llvm.ptr), ^measure
^measure:
  %length = llvm.call @tenon.counts.measure(%old) : (!llvm.ptr) -> i64
  %unread = llvm.call @ferror(%old) : (!llvm.ptr) -> i32
  llvm.call @rewind(%old) : (!llvm.ptr) -> ()
  llvm.br ^copy(%zero : i64)
^copy(%copied: i64):
  %more = llvm.icmp "slt" %copied, %length : i64
  llvm.cond_br %more, ^letter, ^close
^letter:
  %letter = llvm.call @fgetc(%old) : (!llvm.ptr) -> i32
  %0 = llvm.call @fputc(%letter, %out) : (i32, !llvm.ptr) -> i32
  %next = llvm.add %copied, %one : i64
  llvm.br ^copy(%next : i64)
^close:
  %uncopied = llvm.call @ferror(%old) : (!llvm.ptr) -> i32
  %errors = llvm.or %unread, %uncopied : i32
  %1 = llvm.call @fclose(%old) : (!llvm.ptr) -> i32
  llvm.switch %errors : i32, ^fail(%failure : !llvm.ptr) [0: ^choose]
^choose:
  llvm.switch %length : i64, ^print(%joint : !llvm.ptr) [-1: ^fail(%foreign : !llvm.ptr), 0: ^print(%opening : !llvm.ptr)]
^print(%text: !llvm.ptr):
  %2 = llvm.call @fprintf(%out, %text) $fprintf : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return %ok : i32
^fail(%format: !llvm.ptr):
  %failed = llvm.call @tenon.counts.fail(%format, %path) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return %failed : i32
}

llvm.func internal @tenon.counts.append(%table: !llvm.ptr, %width: i64, %heading: !llvm.ptr, %path: !llvm.ptr,
    %draft: !llvm.ptr) -> i32 $private {
  $numbers
  $text(create) $text(failure)
  %out = llvm.call @fopen(%draft, %create) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %is_closed = llvm.icmp "eq" %out, %null : !llvm.ptr
  llvm.cond_br %is_closed, ^fail, ^begin
^begin:
  %refused = llvm.call @tenon.counts.begin(%out, %path) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.call @tenon.counts.print(%out, %table, %width, %heading) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
  %0 = llvm.call @fflush(%out) : (!llvm.ptr) -> i32
  %unwritten = llvm.call @ferror(%out) : (!llvm.ptr) -> i32
  %descriptor = llvm.call @fileno(%out) : (!llvm.ptr) -> i32
  %unsynced = llvm.call @fsync(%descriptor) : (i32) -> i32
  %unclosed = llvm.call @fclose(%out) : (!llvm.ptr) -> i32
  %unsaved = llvm.or %unwritten, %unsynced : i32
  %errors = llvm.or %unsaved, %unclosed : i32
  llvm.switch %refused : i32, ^discard(%refused : i32) [0: ^check]
^check:
  llvm.switch %errors : i32, ^fail [0: ^replace]
^replace:
  %unmoved = llvm.call @rename(%draft, %path) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.switch %unmoved : i32, ^fail [0: ^done]
^done:
  llvm.call @tenon.counts.drop(%table, %width) : (!llvm.ptr, i64) -> ()
  llvm.return %ok : i32
^fail:
  %failed = llvm.call @tenon.counts.fail(%failure, %path) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.br ^discard(%failed : i32)
^discard(%status: i32):
  %1 = llvm.call @unlink(%draft) : (!llvm.ptr) -> i32
  llvm.return %status : i32
}

llvm.func internal @tenon.counts.write(%table: !llvm.ptr, %width: i64, %heading: !llvm.ptr, %file: !llvm.ptr,
    %given: !llvm.ptr) -> i32 $private {
  $numbers
  $text(create) $text(failure) $text(lock_name) $text(draft_name)
  %exclusive = llvm.mlir.constant(2 : i32) : i32
  %unlock = llvm.mlir.constant(8 : i32) : i32
  // A name that is cut off here is still too long to open.
  %room = llvm.mlir.constant(4112 : i64) : i64
  %name = llvm.alloca %room x i8 : (i64) -> !llvm.ptr
  %is_default = llvm.icmp "eq" %given, %null : !llvm.ptr
  %path = llvm.select %is_default, %file, %given : i1, !llvm.ptr
  %initial = llvm.load %path : !llvm.ptr -> i8
  llvm.switch %initial : i8, ^open [0: ^done(%ok : i32)]
^open:
  %0 = llvm.call @snprintf(%name, %room, %lock_name, %path) $snprintf : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i32
  %lock = llvm.call @fopen(%name, %create) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %is_closed = llvm.icmp "eq" %lock, %null : !llvm.ptr
  llvm.cond_br %is_closed, ^unopened, ^lock
^lock:
  %descriptor = llvm.call @fileno(%lock) : (!llvm.ptr) -> i32
  %unlocked = llvm.call @flock(%descriptor, %exclusive) : (i32, i32) -> i32
  llvm.switch %unlocked : i32, ^unlocked [0: ^enter]
// Two threads may name two files, and so hold two locks. A mark that a forked child inherits is not its own.
^enter:
  %busy = llvm.mlir.addressof @tenon.counts.busy : !llvm.ptr
  %process = llvm.call @getpid() : () -> i32
  %holder = llvm.atomicrmw xchg %busy, %process acquire : !llvm.ptr, i32
  %is_busy = llvm.icmp "eq" %holder, %process : i32
  llvm.cond_br %is_busy, ^enter, ^take
^take:
  %has_news = llvm.call @tenon.counts.take(%table, %width) : (!llvm.ptr, i64) -> i1
  llvm.cond_br %has_news, ^append, ^leave(%ok : i32)
^append:
  %1 = llvm.call @snprintf(%name, %room, %draft_name, %path) $snprintf : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i32
  %appended = llvm.call @tenon.counts.append(%table, %width, %heading, %path, %name)
    : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.br ^leave(%appended : i32)
^leave(%outcome: i32):
  llvm.store %ok, %busy atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  // A child that was forked meanwhile would keep the lock.
  %2 = llvm.call @flock(%descriptor, %unlock) : (i32, i32) -> i32
  llvm.br ^close(%outcome : i32)
^unlocked:
  %not_locked = llvm.call @tenon.counts.fail(%failure, %path) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.br ^close(%not_locked : i32)
^close(%closing: i32):
  %3 = llvm.call @fclose(%lock) : (!llvm.ptr) -> i32
  llvm.br ^done(%closing : i32)
^unopened:
  %not_opened = llvm.call @tenon.counts.fail(%failure, %path) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.br ^done(%not_opened : i32)
^done(%status: i32):
  llvm.return %status : i32
}
llvm.mlir.global internal @tenon.counts.busy(0 : i32) : i32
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
