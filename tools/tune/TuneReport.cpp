#include "tenon/tools/tune/TuneReport.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace tenon::tools {

static constexpr StringLiteral outcomeNames[] = {
    "timed", "same",    "refused",   "failed",
    "wrong", "crashed", "timed out", "abandoned"};

static std::string formatTime(double seconds) {
  std::string text;
  raw_string_ostream(text) << format("%.4g ms", seconds * 1e3);
  return text;
}

std::string Trial::describe() const {
  if (outcome == Timed)
    return formatTime(*seconds) + (isBest ? ", the best so far" : "");
  if (outcome == Same)
    return "the same code as before";
  return (outcomeNames[outcome] + ": " + reason).str();
}

size_t SearchRecord::countCompiled() const {
  return count_if(trials, [](const Trial &trial) { return trial.wasCompiled; });
}

void TuneReport::printText(raw_ostream &os) const {
  size_t tried = 0, compiled = 0, counts[std::size(outcomeNames)] = {};
  for (const SearchRecord &search : searches) {
    tried += search.trials.size();
    compiled += search.countCompiled();
    for (const Trial &trial : search.trials)
      ++counts[trial.outcome];
  }
  os << formatv("tune: tried {0} point(s) in {1:f1} s, compiled {2}", tried,
                seconds, compiled);
  for (auto [name, count] :
       drop_begin(zip(outcomeNames, counts), Trial::Refused))
    if (count)
      os << ", " << count << " " << name;
  os << (wasInterrupted ? "; interrupted\n" : "\n");

  bool isChanged = false;
  for (const SearchRecord &search : searches)
    if (!search.chosen.empty()) {
      isChanged = true;
      os << "tune: chose " << search.chosen
         << (search.location.empty() ? "" : " for ") << search.location << "\n";
    }
  if (confirmation.rounds)
    os << formatv("tune: default {0}, winner {1}, {2:f2} times as fast in {3} "
                  "rounds\n",
                  formatTime(confirmation.defaultSeconds),
                  formatTime(confirmation.tunedSeconds),
                  confirmation.defaultSeconds / confirmation.tunedSeconds,
                  confirmation.rounds);
  if (!confirmation.objection.empty())
    os << "tune: " << confirmation.objection << "\n";
  os << "tune: wrote " << file
     << (isChanged ? "\n" : ", with the default choices\n");
}

/// Paths and messages need not be UTF-8.
static json::Value toText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static json::Value toJson(const Trial &trial) {
  json::Object object{{"choices", toText(trial.choices)},
                      {"outcome", outcomeNames[trial.outcome]},
                      {"compiled", trial.wasCompiled}};
  if (trial.seconds)
    object["ms"] = *trial.seconds * 1e3;
  if (!trial.reason.empty())
    object["reason"] = toText(trial.reason);
  return object;
}

static json::Value toJson(const SearchRecord &search) {
  json::Array trials;
  for (const Trial &trial : search.trials)
    trials.push_back(toJson(trial));
  json::Object object{{"points", std::min(search.points, 1e300)},
                      {"trials", std::move(trials)}};
  if (!search.chosen.empty())
    object["chosen"] = toText(search.chosen);
  if (!search.signature.empty()) {
    object["signature"] = toText(search.signature);
    object["location"] = toText(search.location);
    object["share"] = search.share;
    object["alone"] = search.isAlone;
  }
  return object;
}

void TuneReport::printJson(raw_ostream &os) const {
  json::Array all;
  for (const SearchRecord &search : searches)
    all.push_back(toJson(search));
  bool wasRaced = confirmation.rounds && confirmation.objection.empty();
  json::Object tune{
      {"seconds", seconds},
      {"interrupted", wasInterrupted},
      {"searches", std::move(all)},
      {"speedup",
       wasRaced ? confirmation.defaultSeconds / confirmation.tunedSeconds : 1}};
  if (confirmation.rounds)
    tune["race"] =
        json::Object{{"default_ms", confirmation.defaultSeconds * 1e3},
                     {"winner_ms", confirmation.tunedSeconds * 1e3},
                     {"rounds", confirmation.rounds}};
  if (!confirmation.objection.empty())
    tune["objection"] = toText(confirmation.objection);
  os << formatv("{0:2}\n",
                json::Value(json::Object{{"function", toText(function)},
                                         {"cpu", cpu},
                                         {"files", json::Array{toText(file)}},
                                         {"tune", std::move(tune)}}));
}

} // namespace tenon::tools
