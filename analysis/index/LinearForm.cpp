#include "tenon/analysis/index/LinearForm.h"

#include <limits>

namespace tenon {

LinearForm LinearForm::ofUnknown(unsigned unknown) {
  LinearForm form;
  form.terms.emplace_back(unknown, Number(1));
  return form;
}

std::optional<int64_t> LinearForm::getConstant() const {
  if (!isConstant() || abs(constant) > std::numeric_limits<int64_t>::max())
    return std::nullopt;
  return int64_t(constant);
}

LinearForm::Number LinearForm::getCoefficient(unsigned unknown) const {
  for (const Term &term : terms)
    if (term.first == unknown)
      return term.second;
  return Number(0);
}

void LinearForm::add(const LinearForm &other, const Number &factor) {
  if (factor == 0)
    return;
  constant += other.constant * factor;
  size_t at = 0;
  for (const auto &[unknown, coefficient] : other.terms) {
    while (at < terms.size() && terms[at].first < unknown)
      ++at;
    if (at == terms.size() || terms[at].first != unknown)
      terms.insert(terms.begin() + at, {unknown, coefficient * factor});
    else if ((terms[at].second += coefficient * factor) == 0)
      terms.erase(terms.begin() + at);
  }
}

LinearForm operator+(LinearForm a, const LinearForm &b) {
  a.add(b, LinearForm::Number(1));
  return a;
}

LinearForm operator-(LinearForm a, const LinearForm &b) {
  a.add(b, LinearForm::Number(-1));
  return a;
}

LinearForm operator*(const LinearForm &form, const LinearForm::Number &factor) {
  LinearForm product;
  product.add(form, factor);
  return product;
}

} // namespace tenon
