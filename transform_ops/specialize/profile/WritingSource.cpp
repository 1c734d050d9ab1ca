// The part of the counters' code that deals with files.

#include "tenon/transform_ops/specialize/profile/CounterSource.h"

using llvm::StringLiteral;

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

/// A writer locks `PATH.lock`, copies the profile and one more record to
/// `PATH.new`, and renames that. So writers in any process add to each other's
/// counts, and a reader sees a whole file. Each `i32` result is 0 on success.
const StringLiteral writing = R"mlir(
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

} // namespace tenon::counter_source
