#include "tenon/tools/run/debug/PayloadDiff.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace tenon::tools {

constexpr size_t contextLines = 2;
constexpr int64_t maxShownElements = 16;
/// Bounds the table that aligns the lines. Past it, none is aligned.
constexpr size_t maxTableSize = 1 << 25;

namespace {

struct Line {
  explicit Line(StringRef text);

  StringRef text;
  /// The text without its indentation and the names of its values.
  std::string form;
  /// The first `definedCount` of them are the op's results.
  SmallVector<StringRef> names;
  size_t definedCount = 0;
};

struct Edit {
  /// A space, `-` or `+`.
  char mark;
  StringRef text;
};

} // namespace

Line::Line(StringRef text) : text(text) {
  StringRef rest = text.ltrim();
  bool isDefining = rest.starts_with("%");
  while (!rest.empty()) {
    StringRef plain = rest.take_until([](char c) { return c == '%'; });
    form += plain;
    rest = rest.drop_front(plain.size());
    isDefining &= !plain.contains('=');
    if (!rest.consume_front("%"))
      break;
    names.push_back(rest.take_while(
        [](char c) { return llvm::isAlnum(c) || c == '_' || c == '-'; }));
    rest = rest.drop_front(names.back().size());
    form += '%';
    definedCount += isDefining;
  }
}

static std::string print(ModuleOp payload) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  payload.print(stream,
                OpPrintingFlags().useLocalScope().elideLargeElementsAttrs(
                    maxShownElements));
  return text;
}

static std::vector<Line> splitLines(StringRef text) {
  std::vector<Line> lines;
  for (StringRef line : llvm::split(text.rtrim(), '\n'))
    lines.emplace_back(line);
  return lines;
}

/// For each old line, the position of a new one of the same form, or -1: a
/// longest common subsequence.
static std::vector<int64_t> align(ArrayRef<Line> old, ArrayRef<Line> now) {
  std::vector<int64_t> partners(old.size(), -1);
  size_t start = 0, oldEnd = old.size(), nowEnd = now.size();
  auto match = [&](size_t i, size_t j) { return old[i].form == now[j].form; };
  for (; start < std::min(oldEnd, nowEnd) && match(start, start); ++start)
    partners[start] = static_cast<int64_t>(start);
  while (start < std::min(oldEnd, nowEnd) && match(oldEnd - 1, nowEnd - 1))
    partners[--oldEnd] = static_cast<int64_t>(--nowEnd);

  size_t width = nowEnd - start + 1, size = (oldEnd - start + 1) * width;
  if (size > maxTableSize)
    return partners;
  std::vector<uint16_t> table(size);
  auto length = [&](size_t i, size_t j) -> uint16_t & {
    return table[(i - start) * width + j - start];
  };
  for (size_t i : llvm::reverse(llvm::seq(start, oldEnd)))
    for (size_t j : llvm::reverse(llvm::seq(start, nowEnd)))
      length(i, j) = match(i, j) ? length(i + 1, j + 1) + 1
                                 : std::max(length(i + 1, j), length(i, j + 1));
  for (size_t i = start, j = start; i < oldEnd && j < nowEnd;) {
    if (match(i, j))
      partners[i++] = static_cast<int64_t>(j++);
    else
      ++(length(i + 1, j) >= length(i, j + 1) ? i : j);
  }
  return partners;
}

static std::vector<Edit> findEdits(ArrayRef<Line> old, ArrayRef<Line> now) {
  std::vector<Edit> edits;
  llvm::StringMap<StringRef> renamed;
  int64_t next = 0;
  auto addUpTo = [&](int64_t end) {
    for (; next < end; ++next)
      edits.push_back({'+', now[next].text});
  };
  for (auto [line, partner] : llvm::zip_equal(old, align(old, now))) {
    ArrayRef<StringRef> defined =
        ArrayRef(line.names).take_front(line.definedCount);
    if (partner < 0) {
      for (StringRef name : defined)
        renamed.erase(name);
      edits.push_back({'-', line.text});
      continue;
    }
    addUpTo(partner);
    const Line &other = now[next];
    for (auto [from, to] : llvm::zip(defined, other.names))
      renamed[from] = to;
    bool isSame =
        llvm::equal(line.names, other.names, [&](StringRef from, StringRef to) {
          auto found = renamed.find(from);
          return to == (found == renamed.end() ? from : found->second);
        });
    if (!isSame)
      edits.push_back({'-', line.text});
    edits.push_back({isSame ? ' ' : '+', other.text});
    ++next;
  }
  addUpTo(static_cast<int64_t>(now.size()));
  return edits;
}

std::string diffPayloads(ModuleOp before, ModuleOp after) {
  std::string oldText = print(before), newText = print(after);
  std::vector<Edit> edits = findEdits(splitLines(oldText), splitLines(newText));
  std::string diff;
  bool hasGap = false;
  for (auto [position, edit] : llvm::enumerate(edits)) {
    ArrayRef<Edit> near =
        ArrayRef(edits)
            .take_front(position + contextLines + 1)
            .drop_front(position - std::min(position, contextLines));
    if (llvm::all_of(near, [](const Edit &edit) { return edit.mark == ' '; })) {
      hasGap = !diff.empty();
      continue;
    }
    if (std::exchange(hasGap, false))
      diff += "...\n";
    diff += edit.mark + edit.text.str() + "\n";
  }
  return diff;
}

} // namespace tenon::tools
